# kubelet-root refused: containers[registrar].command[2]: a script holds the registration path, which must move too; pass it as an argument or a variable
# unchanged

# unchanged

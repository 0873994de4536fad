# Nothing is wrong.
# says: No problems found. Looked at 1 driver, 1 claim and 1 pod with volumes.
{apiVersion: v1, kind: Node, metadata: {name: a}}

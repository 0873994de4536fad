# The pod should have gone.
# says: node repair --remote --pod=shop/db
{apiVersion: v1, kind: Pod, metadata: {name: db, namespace: shop, deletionTimestamp: "2030-01-01T11:50:00Z"}}

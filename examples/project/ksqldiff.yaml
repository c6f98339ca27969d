paths: [ksql]
schemas: schemas
owns: ["SHOP_*"]
vars: {stage: dev, minimum: 0}
environments:
  dev:
    server: http://localhost:8088
    connect: http://localhost:8083
  prod:
    server: https://ksql.example.com
    registry: https://registry.example.com
    connect: https://connect.example.com
    vars: {stage: prod, minimum: 100}

provider "ksql" {
  url          = "http://localhost:8088"
  registry_url = "http://localhost:8081"
  connect_url  = "http://localhost:8083"
}

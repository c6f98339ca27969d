- id: ksqldiff-fmt
  name: ksqldiff fmt
  description: Lay KSQL scripts out, keeping comments.
  entry: ksqldiff fmt -w
  language: golang
  files: (?i)\.k?sql$
- id: ksqldiff-check
  name: ksqldiff check
  description: Say what a ksqlDB server would refuse.
  entry: ksqldiff check
  language: golang
  files: (?i)(\.(k?sql|avsc|proto|json)|^ksqldiff\.yaml)$
  pass_filenames: false

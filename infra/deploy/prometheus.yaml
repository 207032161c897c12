scrape_configs:
  - job_name: fieldlore
    scrape_interval: 15s
    authorization:
      credentials_file: /run/secrets/token
    static_configs:
      - targets: ["api:8000"]

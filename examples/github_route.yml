# A policy file whose cards are comments in acme/shop. Serve it with:
#   GITHUB_TOKEN=... PLANGATE_POLICY=examples/github_route.yml plangate serve
routes:
  reviews:
    github: acme/shop
    approvers: [write] # everyone who may push; or logins, as in [ana, bo]
    timeout: 4h

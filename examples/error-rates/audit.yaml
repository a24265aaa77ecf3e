title: Errors of a fraud score, on simulated claims
datasets:
  claims: { file: claims.csv, noun: claim }
metrics:
  errors:
    use: error-rates
    truth: fraud
    prediction: score
    threshold: 0.5
    group: gender

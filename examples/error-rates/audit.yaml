title: Errors of a fraud score, on simulated claims
names: { female: women, male: men }
datasets:
  claims: { file: claims.csv, noun: claim }
metrics:
  errors:
    use: error-rates
    title: Errors by gender
    truth: fraud
    prediction: score
    threshold: 0.5
    group: gender

# What reviewers ask for: a response surface beside a network, with split and cross-validated errors, optimized by GA.
# Data: J. Food Quality 2021, doi:10.1155/2021/6666381 (CC BY 4.0).
#   extractml compare rsm-vs-ann-ga.yaml --splits
#   extractml optimize rsm-vs-ann-ga.yaml --model all
dataset: ../data/pomelo-peel.csv
factors:
  liquid_solid_ml_g: {label: Liquid-to-solid ratio, unit: mL/g}
  enzyme_pct: {label: Enzyme concentration, unit: "%"}
  incubation_min: {label: Incubation time, unit: min}
  ultrasonic_time_min: {label: Ultrasonic time, unit: min}
responses:
  tfc: {label: TFC, unit: mg RE/g}
validation: {scheme: holdout, test_size: 0.15, validation_size: 0.15, cross_validate: true}
models:
  rsm: {family: rsm}
  ann: {family: ann, hidden: [10], training: lm}   # as MATLAB's fitting tool trains it
  ann-br: {family: ann}                            # the default: an average of regularized networks
optimize: {method: ga, population: 50, generations: 100}

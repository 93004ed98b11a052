# Flavonoids from pomelo peel: a response surface, IFOA-LS-SVM and a network on a 29-run Box-Behnken design.
# Data: J. Food Quality 2021, doi:10.1155/2021/6666381 (CC BY 4.0).
dataset: ../data/pomelo-peel.csv
factors:
  liquid_solid_ml_g: {label: Liquid-to-solid ratio, unit: mL/g}
  enzyme_pct: {label: Enzyme concentration, unit: "%"}
  incubation_min: {label: Incubation time, unit: min}
  ultrasonic_time_min: {label: Ultrasonic time, unit: min}
responses:
  tfc: {label: TFC, goal: maximize, unit: mg RE/g}
models:
  mean: {family: mean}
  rsm: {family: rsm, order: quadratic}
  gp: {family: gp}
  ifoa-lssvm: {family: lssvm, tuner: {method: ifoa, a: 5, population: 40, generations: 200}}
  ann: {family: ann, hidden: [7], training: lm}

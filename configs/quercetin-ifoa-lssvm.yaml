# The quercetin paper's method, an LS-SVM tuned by IFOA, against its rivals, on the pomelo-peel runs.
# Data: J. Food Quality 2021, doi:10.1155/2021/6666381 (CC BY 4.0). These are not that paper's measurements.
dataset: ../data/pomelo-peel.csv
factors:
  liquid_solid_ml_g: {label: Liquid-to-solid ratio, unit: mL/g}
  enzyme_pct: {label: Enzyme concentration, unit: "%"}
  incubation_min: {label: Incubation time, unit: min}
  ultrasonic_time_min: {label: Ultrasonic time, unit: min}
responses:
  tfc: {label: TFC, unit: mg RE/g}
normalization: minmax
# The paper trains on two thirds of its rows. Ten test rows say little, so the ranking is cross-validated.
validation: {scheme: holdout, test_size: 0.33, cross_validate: true}
models:
  ifoa-lssvm:
    family: lssvm
    kernel: rbf
    tuner: {method: ifoa, population: 40, generations: 200, a: 5, start: [2.5, 2.5], flight_range: 15, step: 2}
  lssvm: {family: lssvm, tuner: none}
  svm: {family: svr}
  mlr: {family: linear}
optimize: {model: {tfc: ifoa-lssvm}}   # the paper's own model, however the ranking turns out

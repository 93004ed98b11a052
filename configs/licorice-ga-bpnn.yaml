# The licorice paper's GA-BPNN beside a plain network and a reduced quadratic, on the pomelo-peel study.
# The settings are the paper's and the data are not: J. Food Quality 2021, doi:10.1155/2021/6666381 (CC BY 4.0).
name: licorice-ga-bpnn
dataset: ../data/pomelo-peel.csv
factors:
  liquid_solid_ml_g: {label: Liquid-to-solid ratio, unit: mL/g}
  enzyme_pct: {label: Enzyme concentration, unit: "%"}
  incubation_min: {label: Incubation time, unit: min}
  ultrasonic_time_min: {label: Ultrasonic time, unit: min}
responses:
  tfc: {label: TFC, unit: mg RE/g}
normalization: coded
validation: {scheme: kfold, folds: 5}
models:
  rsm: {family: rsm, reduce: p-value}
  bpnn:
    family: ann
    training: lm
    hidden: {min: 3, max: 9}
    activations: [tansig, tansig]
    epochs: 2000
    tuner: {method: grow, folds: 10, patience: 7}     # every size is tried
  ga-bpnn:
    family: ann
    training: lm
    hidden: {min: 3, max: 9}
    activations: [tansig, tansig]
    epochs: 2000
    tuner: {method: ga, target: weights, population: 30, generations: 12, each_size: true}
# As in the paper, the search covers each factor's whole range, with the corners that no run explored.
optimize: {method: ga, population: 30, generations: 12, region: range}

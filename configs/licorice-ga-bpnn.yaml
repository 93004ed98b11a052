# The licorice paper's GA-BPNN beside a plain network and a reduced quadratic, on the pomelo-peel study.
# The settings are the paper's and the data are not: J. Food Quality 2021, doi:10.1155/2021/6666381 (CC BY 4.0).
name: licorice-ga-bpnn
dataset: ../data/pomelo-peel.csv
factors:
  liquid_solid_ml_g: {unit: mL/g}
  enzyme_pct: {unit: "%"}
  incubation_min: {unit: min}
  ultrasonic_time_min: {unit: min}
responses:
  tfc: {unit: mg RE/g}
normalization: coded
validation: {scheme: kfold, folds: 10}
models:
  mean: {family: mean}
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
    tuner: {method: ga, target: weights, population: 30, generations: 12, folds: 10, patience: 7}
optimize: {method: ga, population: 30, generations: 12}

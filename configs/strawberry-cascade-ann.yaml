# The strawberry paper's search over feed-forward and cascade networks, on the ethanol-phenolics study.
# The settings are the paper's and the data are not: Foods 2020, doi:10.3390/foods9121889 (CC BY 4.0).
name: strawberry-cascade-ann
dataset: ../data/ethanol-phenolics.csv
factors:
  ethanol_pct: {label: Ethanol concentration, unit: "%", limits: [0, 100]}
  time_min: {label: Extraction time, unit: min}
  liquid_solid_ml_g: {label: Liquid-to-solid ratio, unit: mL/g}
responses:
  tpc: {label: TPC, unit: mg GAE/g}
  tfc: {label: TFC, unit: mg QE/g}
  dpph_ic50: {label: DPPH IC₅₀, goal: minimize, unit: µg/mL}
normalization: minmax-01
validation: {scheme: holdout, test_size: 0.3}
models:
  feedforward:
    family: ann
    wiring: feedforward
    training: [lm, br]                                # at most 1,000 and 2,000 epochs
    hidden: {min: 2, max: 15, layers: [1, 2]}
    activations: {hidden: [tansig, logsig, purelin], output: [purelin, tansig, logsig]}
    tuner: {method: grow, folds: 3}
  cascade:
    family: ann
    wiring: cascade
    training: [lm, br]
    hidden: {min: 2, max: 15, layers: [1, 2]}
    activations: {hidden: [tansig, logsig, purelin], output: [purelin, tansig, logsig]}
    tuner: {method: grow, folds: 3}
optimize:
  goals:
    ethanol_pct: {goal: minimize}

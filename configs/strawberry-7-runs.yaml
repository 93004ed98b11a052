# Seven strawberry extractions: too few for a quadratic, so most models do no better than the mean.
# Data: Foods 2021, doi:10.3390/foods10092228 (CC BY 4.0).
dataset: ../data/strawberry-7-runs.csv
factors:
  time_min: {label: Extraction time, unit: min}
  volume_mass_ml_g: {label: Liquid-to-solid ratio, unit: mL/g}
  solvent_pct: {label: Ethanol concentration, unit: "%", limits: [0, 100]}
responses:
  tpc_mg_gae_g: {label: TPC, unit: mg GAE/g}
  dpph_mg_te_g: {label: DPPH, unit: mg TE/g}
  abts_mg_te_g: {label: ABTS, unit: mg TE/g}
models:
  mean: {family: mean}
  linear: {family: linear}
  gp: {family: gp}

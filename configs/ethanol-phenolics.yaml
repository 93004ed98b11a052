# Four responses that pull in different directions, on a Box-Behnken design whose run 8 is off the plan.
# Data: Foods 2020, doi:10.3390/foods9121889 (CC BY 4.0).
dataset: ../data/ethanol-phenolics.csv
factors:
  ethanol_pct: {label: Ethanol concentration, unit: "%", step: 1, limits: [0, 100]}
  time_min: {label: Extraction time, unit: min, step: 1}
  liquid_solid_ml_g: {label: Liquid-to-solid ratio, unit: mL/g, step: 1}
responses:
  yield_pct: {label: Extraction yield, unit: "%"}
  tpc: {label: TPC, unit: mg GAE/g}
  tfc: {label: TFC, unit: mg QE/g}
  dpph_ic50: {label: DPPH IC₅₀, goal: minimize, unit: µg/mL}

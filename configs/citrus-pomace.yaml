# Two flavanones from citrus pomace: the default models on a 17-run Box-Behnken design.
# Data: Sci. Rep. 2020, doi:10.1038/s41598-020-76965-8 (CC BY 4.0).
dataset: ../data/citrus-pomace.csv
factors:
  temperature_c: {unit: °C, step: 1}
  ethanol_pct: {unit: "%", step: 1, limits: [0, 100]}
  liquid_solid_ml_g: {unit: mL/g, step: 1}
responses:
  hesperidin_yield_pct: {unit: "%"}
  narirutin_yield_pct: {unit: "%"}

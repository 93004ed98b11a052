name: simulated
seed: 0
dataset:
  path: ../../reference/categorical.csv
  exclude_rows: []
  read_as: {}
factors:
  solvent:
    type: categorical
  temperature_c:
    type: numeric
    unit: °C
    step: 1.0
  time_min:
    type: numeric
    unit: min
responses:
  tpc:
    goal: maximize
    transform: log
    read_as: {}
normalization: minmax
validation:
  scheme: kfold
  folds: 3
  repeats: 1
  test_size: 0.25
  validation_size: 0.0
  cross_validate: false
models:
  mean:
    family: mean
  linear:
    family: linear
  stepwise:
    family: stepwise
    order: linear
    enter: 0.05
    stay: 0.05
  rsm:
    family: rsm
    order: quadratic
    reduce: none
    stay: 0.05
  lssvm:
    family: lssvm
    kernel: rbf
    degree: 2
    tuner:
      method: auto
      population: 40
      generations: 100
      selection: tournament
      tournament_size: 3
      elites: 1
      crossover: 0.85
      mutation: 0.1
      start:
      - 2.5
      - 2.5
      flight_range: 15.0
      step: 2.0
      a: 5.0
      w_max: 2.0
      w_min: 0.001
      bounds: {}
  svr:
    family: svr
    kernel: rbf
    degree: 2
    tuner:
      method: auto
      population: 40
      generations: 100
      selection: tournament
      tournament_size: 3
      elites: 1
      crossover: 0.85
      mutation: 0.1
      start:
      - 2.5
      - 2.5
      flight_range: 15.0
      step: 2.0
      a: 5.0
      w_max: 2.0
      w_min: 0.001
      bounds: {}
  ann:
    family: ann
    hidden:
    - 3
    activations:
      hidden:
      - tansig
      output:
      - purelin
    wiring:
    - feedforward
    epochs: 15
    goal: 0.0
    max_fail: 6
    mu_dec: 0.1
    mu_inc: 10.0
    learning_rate: 0.01
    momentum: 0.9
    restarts: 2
    combine: average
    tuner:
      method: grow
      population: 30
      generations: 12
      selection: tournament
      tournament_size: 3
      elites: 1
      crossover: 0.85
      mutation: 0.1
      start:
      - 2.5
      - 2.5
      flight_range: 15.0
      step: 2.0
      a: 5.0
      w_max: 2.0
      w_min: 0.001
      target: topology
      folds: 5
      test_size: 0.2
      patience: 2
      weight_range: 1.0
  gp:
    family: gp
optimize:
  method: auto
  population: 40
  generations: 100
  selection: tournament
  tournament_size: 3
  elites: 1
  crossover: 0.85
  mutation: 0.1
  start:
  - 2.5
  - 2.5
  flight_range: 15.0
  step: 2.0
  a: 5.0
  w_max: 2.0
  w_min: 0.001
  model: best
  region: explored
  bounds: {}
  fixed: {}
  constraints: []
  goals: {}
  combine: desirability

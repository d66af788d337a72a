$schema: https://json-schema.org/draft/2020-12/schema
description: The keys and types of lvqflow's config. The defaults are in src/lvqflow/config/presets.py.

$defs:
  count: &count {type: integer, minimum: 1, description: "Give a whole number, from 1 up."}
  positive: &positive {type: number, exclusiveMinimum: 0, description: "Give a number above 0, such as 0.5."}
  not_negative: &not_negative {type: number, minimum: 0, description: "Give a number from 0 up, such as 0.5."}
  share: &share {type: number, exclusiveMinimum: 0, maximum: 1, description: "Give a number above 0, up to 1."}
  prior: &prior {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1, description: "Give a number between 0 and 1."}
  flag: &flag {type: boolean, description: Write true or false.}
  text: &text {type: string, minLength: 1, description: Put the text in quotes.}
  pair: &pair {type: array, minItems: 2, maxItems: 2, description: "Write [x, y], with the horizontal value first."}
  size: &size {<<: *pair, items: {type: integer, minimum: 16, maximum: 2048}}
  point: &point {<<: *pair, items: *not_negative}
  list: &list {type: array, minItems: 1, description: "Write a list with at least one entry, such as [a, b]."}
  named: &named {type: object, minProperties: 1, description: "Write one `name: {settings}` line for each."}
  section: &section {type: object, additionalProperties: false, description: "Write `key: value` lines."}
  entry: &entry
    type: [string, object]
    additionalProperties: false
    description: "Write a preset's name, or {name: mine, preset: ..., setting: value}."

type: object
additionalProperties: false
properties:
  seed: {type: integer, minimum: 0, maximum: 4294967295}
  photographs: *flag
  dask:
    <<: *section
    properties:
      scheduler:
        type: string
        pattern: ^(threads|processes|local|jobqueue|(tcp|tls)://\S+:\d+)$
        description: Use threads, processes, local, jobqueue, or an address such as tcp://node:8786.
      workers: *count
      timeout: *positive
      jobqueue: {type: object}

  expression:
    <<: *section
    type: [object, "null"]
    properties:
      datasets:
        <<: *named
        additionalProperties:
          <<: *section
          properties:
            layout: {enum: [manifest, folders, ckplus, jaffe, kdef, demo]}
            path: *text
            note: *text
            cropped: *flag
            no_subjects: *flag
            subject_pattern: *text
            last_frames: *count
            contempt: *flag
            subjects: *count
            images: {<<: *count, maximum: 500000}
            size: *size
      registration:
        <<: *section
        properties: {size: *size, left_eye: *point, right_eye: *point, cropped: *flag}
      max_rejected: {type: number, minimum: 0, maximum: 1, description: "Give a share from 0 to 1, such as 0.1."}
      folds: {type: integer, minimum: 2}
      features:
        <<: *list
        items:
          <<: *entry
          properties:
            name: *text
            preset: *text
            radius: {type: [integer, array], minimum: 1, items: *count}
            overlap: *flag
            grid: {<<: *pair, items: *count}
            root: *flag
            hog_cell: {type: [integer, "null"], minimum: 2}
      classifiers:
        <<: *list
        items:
          <<: *entry
          properties:
            name: *text
            preset: *text
            prototypes_per_class: *count
            epochs: *count
            learning_rate: *share
            softness: *positive
            window: *share
            steepness: *positive
            metric_learning_rate: *share
            rank: *count
            C: *positive
            inner_folds: {type: integer, minimum: 2}
            tune:
              type: [boolean, object]
              additionalProperties: false
              description: "Write true, or the values to try, such as {softness: [0.01, 0.1]}."
              properties:
                prototypes_per_class: {<<: *list, items: *count}
                epochs: {<<: *list, items: *count}
                learning_rate: {<<: *list, items: *share}
                softness: {<<: *list, items: *positive}
                window: {<<: *list, items: *share}
                steepness: {<<: *list, items: *positive}
                metric_learning_rate: {<<: *list, items: *share}
                rank: {<<: *list, items: *count}
                C: {<<: *list, items: *positive}
      sweeps:
        type: [boolean, object]
        additionalProperties: false
        properties:
          softness: {type: array, uniqueItems: true, items: *positive}
          prototypes_per_class: {type: array, uniqueItems: true, items: *count}

  lifelong:
    <<: *section
    type: [object, "null"]
    properties:
      datasets:
        <<: *named
        additionalProperties:
          <<: *section
          properties:
            layout: {enum: [tables, demo]}
            views: *text
            labels: *text
            note: *text
            train_objects: {type: integer, minimum: 2}
            test_objects: *count
            views_per_object: *count
      colours: {type: array, items: *text}
      features:
        <<: *section
        properties:
          size: {type: integer, minimum: 16, maximum: 1024}
          background: {type: integer, minimum: 0, maximum: 254}
          colour_bins: {type: integer, minimum: 1, maximum: 16}
          step: *count
          cell: *count
      parts:
        <<: *section
        properties:
          detectors: {type: integer, minimum: 0, maximum: 5000}
          candidates: {<<: *count, maximum: 100000}
          views_per_object: *count
          clusters: *count
      learners:
        <<: *list
        items:
          <<: *entry
          properties:
            name: *text
            preset: *text
            transform: {enum: [sparse, dense, raw]}
            epsilon: {type: number, minimum: 0, exclusiveMaximum: 1}
            learning_rate: {type: number, minimum: 0, maximum: 1}
            rate_halved_after: *positive
            epochs: *count
            feature_share: *share
            shrinkage: *share
            caution: *not_negative
            C: *positive
      window: *count
      runs: *count

  theory:
    <<: *section
    type: [object, "null"]
    properties:
      scenarios:
        <<: *named
        additionalProperties:
          <<: *section
          type: [object, "null"]
          properties:
            separation: *positive
            p_plus: *prior
            v_plus: *positive
            v_minus: *positive
            eta: *not_negative
            v_soft: *positive
      rules: {<<: *list, uniqueItems: true, items: {enum: [lvq1, lvq21, lfm, rslvq, rslvq_phi]}}
      alpha: {<<: *positive, maximum: 100000}
      points: {<<: *count, maximum: 10000}
      dimensions: {type: integer, minimum: 4, maximum: 100000}
      runs: {type: integer, minimum: 0, not: {const: 1}, description: "Give 2 or more, or 0 for no simulation."}
      softness: {type: array, items: *positive}
      priors: {type: array, items: *prior}

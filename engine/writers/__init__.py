"""Who wrote it: galleries, scoring, calibration, evidence, grouping and reports."""

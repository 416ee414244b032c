// What each setting takes. The server clamps a value to this, and has the last word.

/** @type {Record<string, {low: number, high: number, whole?: boolean} | undefined>} */
export const RANGES = {
  cell_size: { low: 0.001, high: 1e7 },
  neighbor_distance: { low: 0.001, high: 1e7 },
  maximum_neighbors: { low: 1, high: 10, whole: true },
  maximum_candidate_checks: { low: 1, high: 16384, whole: true },
  collision_prediction_time: { low: 1e-6, high: 60 },
  velocity_response: { low: 0, high: 1e6 },
  separation_speed_ratio: { low: 0, high: 1000 },
  lateral_speed_ratio: { low: 0, high: 1000 },
  lateral_flow_following: { low: 0, high: 1 },
  minimum_spacing_ratio: { low: 0.01, high: 1 },
  maximum_correction_ratio: { low: 0, high: 1000 },
  solver_iterations: { low: 1, high: 8, whole: true },
  inner_loop_batch_count: { low: 1, high: 2 ** 31 - 1, whole: true },
  contact_slowdown: { low: 0, high: 1 },
  contacts_for_maximum_slowdown: { low: 1, high: 1000 },
  correction_velocity_influence: { low: 0, high: 1000 },
  contact_skin_ratio: { low: 0, high: 10 },
  preferred_separation_multiplier: { low: 1, high: 1000 },
  contact_retention_skin_multiplier: { low: 1, high: 1000 },
  dominant_mass_ratio_threshold: { low: 1, high: 1e12 },
};

const DECIMAL = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;

/**
 * Such as "a whole number from 1 to 8".
 * @param {string} name
 */
export function describeRange(name) {
  const range = RANGES[name];
  if (!range) return "a number";
  return `a ${range.whole ? "whole " : ""}number from ${range.low} to ${range.high}`;
}

/**
 * @param {string} name
 * @param {string} text As typed.
 * @returns {number | undefined} Nothing unless it is a number of the setting's kind.
 */
export function parseSetting(name, text) {
  const value = DECIMAL.test(text.trim()) ? Number(text) : NaN;
  return (RANGES[name]?.whole ? Number.isInteger(value) : Number.isFinite(value))
    ? value
    : undefined;
}

type Labels = Readonly<Record<string, string>>;

/** Labels that applied until a time, in ms since the epoch. Null if they were unknown. */
export interface PastLabels {
  endsAt: number;
  labels: Labels | null;
}

/** Returns the labels that applied at a time. `past` is oldest first. */
export function labelsAt(time: number, past: readonly PastLabels[], current: Labels | null): Labels | null {
  const found = past.find(({ endsAt }) => time < endsAt);
  return found ? found.labels : current;
}

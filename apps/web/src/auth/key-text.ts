const LINK_MARKER = '#key=';

/** The key in a sign-in link or in its fragment alone, or null if there is none. */
export function keyInLink(link: string): string | null {
  const start = link.indexOf(LINK_MARKER);
  if (start < 0) return null;
  const encoded = link.slice(start + LINK_MARKER.length);
  try {
    return decodeURIComponent(encoded);
  } catch {
    // A link made by hand from a key that holds a percent sign.
    return encoded;
  }
}

/** The key in what someone pasted: the key itself, a header or the whole sign-in link. */
export function keyInPastedText(text: string): string {
  // A key has no white space, but one copied from a wrapped line may have gained some.
  const compact = text.replace(/^\s*(Authorization:\s*)?Bearer\s+/i, '').replace(/\s/g, '');
  return /^https?:\/\//i.test(compact) ? (keyInLink(compact) ?? compact) : compact;
}

/** Control characters, invisible formatting (which includes the bidirectional marks) and lone surrogates. */
const UNPRINTABLE = /[\p{Cc}\p{Cf}\p{Cs}]/gu;
const BREAKS = /[\t-\r\x85\u2028\u2029]/g;
/** Visible ASCII without spaces, such as a name. Most text is, and needs no cleaning. */
const ONE_WORD = /^[!-~]*$/;

/** Turns untrusted text into one line of at most `maxLength` UTF-16 units that is safe to store, log and show. */
export function plainText(text: string, maxLength: number): string {
  const line = ONE_WORD.test(text)
    ? text
    : text.replace(BREAKS, ' ').replace(UNPRINTABLE, '').replace(/\s+/g, ' ').trim();
  if (line.length <= maxLength) return line;
  if (maxLength < 1) return '';
  // The cut may fall inside a surrogate pair.
  return `${line.slice(0, maxLength - 1).replace(UNPRINTABLE, '')}…`;
}

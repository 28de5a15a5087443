import { normalizeKubeconfigText } from '#platform/kubernetes';

const FENCE = /^```(?:ya?ml)?[ \t]*$/gm;
const INDENTED_WITH_SPACES = /^\t* +[^\s#]/m;

/**
 * Turns what people paste and editors save into YAML, and keeps the line numbers. Tabs count as indentation only if no
 * line has spaces instead, because the meaning of a mix depends on the editor's tab width.
 */
export function asYaml(text: string): string {
  const unfenced = normalizeKubeconfigText(text).replace(FENCE, '');
  if (INDENTED_WITH_SPACES.test(unfenced)) return unfenced;
  // A tab is as wide as the "- " that begins an item of a list.
  return unfenced.replace(/^\t+/gm, (tabs) => '  '.repeat(tabs.length));
}

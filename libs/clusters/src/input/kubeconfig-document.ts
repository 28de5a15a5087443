import { Lexer, parseAllDocuments } from 'yaml';
import { z } from 'zod';
import { InputFault } from './faults.js';
import { decodeBase64, requireAtMost, unescapeLineBreaks, unquote } from './pasted-text.js';

const MAX_KUBECONFIG_KIB = 512;
// Parsing blocks the process, and its time depends on these more than on bytes. A context takes about 100.
const MAX_LEXEMES = 25_000;
const MAX_ALIASES = 100;
const MINIFY = '`kubectl config view --raw --minify --flatten` prints what is needed.';

// YAML reads a name such as 2024 as a number.
const name = z.union([z.string(), z.number(), z.boolean()]).transform(String);
const section = z.record(z.string(), z.unknown()).nullish();
const listOf = <Entry extends z.ZodType>(entry: Entry) =>
  z
    .array(entry)
    .nullish()
    .transform((entries) => entries ?? []);

const schema = z.object({
  'current-context': name.nullish(),
  clusters: listOf(z.object({ name, cluster: section })),
  users: listOf(z.object({ name, user: section })),
  contexts: listOf(
    z.object({ name, context: z.object({ cluster: name.nullish(), user: name.nullish() }).nullish() }),
  ),
});

export type KubeconfigDocument = z.output<typeof schema>;

function sourceText(pasted: string): string {
  const given = unquote(pasted);
  // Web pages and chat programs turn spaces into no-break spaces.
  const text = unquote(decodeBase64(given) ?? given)
    .replace(/\r\n?/g, '\n')
    .replaceAll('\u00a0', ' ');
  const isEscapedYaml = !text.trim().includes('\n') && !text.trim().startsWith('{');
  return isEscapedYaml ? unescapeLineBreaks(text) : text;
}

function refuseIfIntricate(text: string): void {
  const lexemes = new Lexer().lex(text);
  for (let count = 0; !lexemes.next().done; count++) {
    if (count > MAX_LEXEMES) throw new InputFault(`has too many entries. ${MINIFY}`);
  }
}

/** The parser's own messages quote the source, so only their code and position are passed on. */
function parseYaml(text: string): unknown {
  refuseIfIntricate(text);
  const documents = parseAllDocuments(text, { merge: true, logLevel: 'silent' });
  const [error] = documents.flatMap(({ errors }) => errors);
  if (error) {
    const cause = error.code.toLowerCase().replaceAll('_', ' ');
    const place = error.linePos ? ` at line ${error.linePos[0].line}, column ${error.linePos[0].col}` : '';
    throw new InputFault(`is not valid YAML or JSON: ${cause}${place}.`);
  }

  let values: unknown[];
  try {
    values = documents.map((document) => document.toJS({ maxAliasCount: MAX_ALIASES }) as unknown);
  } catch {
    throw new InputFault(`has YAML aliases that are undefined or expand too far. ${MINIFY}`);
  }
  const [value, ...others] = values.filter((each) => each !== null);
  if (others.length > 0) throw new InputFault('holds several YAML documents. Give one kubeconfig.');
  return value;
}

export function parseKubeconfigDocument(pasted: string): KubeconfigDocument {
  requireAtMost(pasted, MAX_KUBECONFIG_KIB);
  const { data, error } = schema.safeParse(parseYaml(sourceText(pasted)));
  if (data) return data;
  const path = error.issues[0]?.path ?? [];
  throw new InputFault(
    path.length > 0
      ? `has a missing or malformed ${z.core.toDotPath(path)}.`
      : `must be the content of a kubeconfig, as YAML or JSON, not its path. ${MINIFY}`,
  );
}

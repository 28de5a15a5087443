// Reads and validates the file without a database. The server and `kubetide config check` both use this.
import { mapValues, omit } from 'es-toolkit';
import { z } from 'zod';
import { checkFileCluster, type FileClusterInput } from '#core/clusters';
import { checkFileRule, type AlertRuleInput } from '#features/alerting';
import { checkFileReceiver, type ReceiverCreateInput } from '#features/notifications';
import { readFilePrices, type FilePriceInput } from '#features/prices';
import { InputErrors, nameKey, normalizeName, toLabelList, type FileEntry } from '#platform/api';
import { isRecord } from '#platform/common';
import type { ConfigFileProblem } from '../problem.js';
import { asYaml } from './as-yaml.js';
import { EntryErrors } from './entry-errors.js';
import { ENTRIES, SECTIONS, type Entry, type Section } from './file-schema.js';
import { NamedFiles } from './named-files.js';
import { parseValue } from './parse-value.js';
import { readConnection } from './read-connection.js';
import { YamlSource } from './yaml-source.js';

export type Written = { [Name in Section]: Entry<Name>[] };

/** A valid file, as the inputs of the editors. */
export interface Config {
  source: YamlSource;
  written: Written;
  clusters: FileClusterInput[];
  alertRules: AlertRuleInput[];
  receivers: ReceiverCreateInput[];
  prices: FilePriceInput[];
}

interface Reading {
  /** Null if there are problems. */
  config: Config | null;
  problems: ConfigFileProblem[];
  files: NamedFiles;
}

/** Parses each entry by itself, so that one bad entry hides no problem of another. A bad one is undefined. */
function parseSections(source: YamlSource): { [Name in Section]: (Entry<Name> | undefined)[] } {
  const { value } = source;
  const lists = z.strictObject(mapValues(ENTRIES, () => z.array(z.unknown()).optional()));
  if (value === null || (isRecord(value) && Object.keys(value).length === 0))
    source.add([], `The file is empty. It needs one of ${SECTIONS.join(', ')}, which may be [].`);
  else if (value !== undefined) parseValue(lists, value, [], source);
  return mapValues(ENTRIES, (schema: z.ZodType, section) => {
    const items = isRecord(value) && value[section];
    if (!Array.isArray(items)) return [];
    return items.map((item, index) => parseValue(schema, item, [section, index], source));
  }) as ReturnType<typeof parseSections>;
}

/** Returns a function that adds an error for each value that it has been given before. */
function refuseRepeats(section: Section): (value: string, index: number, errors: InputErrors) => void {
  const seen = new Map<string, number>();
  return (value, index, errors) => {
    const first = seen.get(value);
    if (first === undefined) seen.set(value, index);
    else errors.add(`is the same as that of ${section}[${first}].`);
  };
}

const keyOf = (name: string): string => nameKey(normalizeName(name));

async function readSource(source: YamlSource, files: NamedFiles, now: number): Promise<Reading> {
  const parsed = parseSections(source);
  const all = new EntryErrors(source);

  /** Turns each entry into an input, and checks it unless a file that it names has failed. */
  async function inputsOf<Given extends { name: string }, Input>(
    section: Section,
    entries: (Given | undefined)[],
    toInput: (entry: Given, errors: InputErrors, index: number) => Input,
    check: (entry: FileEntry<Input>) => unknown,
  ): Promise<Input[]> {
    const refuseName = refuseRepeats(section);
    const inputs: Input[] = [];
    for (const [index, entry] of entries.entries()) {
      if (!entry) continue;
      const errors = all.of(section, index);
      const input = toInput(entry, errors, index);
      if (!errors.found || section === 'clusters') await check({ input, errors });
      refuseName(keyOf(entry.name), index, errors.at('name'));
      inputs.push(input);
    }
    return inputs;
  }

  const refuseAddress = refuseRepeats('clusters');
  const clusters = await inputsOf(
    'clusters',
    parsed.clusters,
    (entry, errors, index): FileClusterInput => {
      const { connection, identity } = readConnection(entry.connection, files, errors.at('connection'));
      if (identity) refuseAddress(identity.value, index, errors.at('connection').at(identity.field));
      return { ...entry, labels: toLabelList(entry.labels ?? {}), connection };
    },
    checkFileCluster,
  );
  const alertRules = await inputsOf(
    'alertRules',
    parsed.alertRules,
    (entry): AlertRuleInput => ({ ...entry, labels: toLabelList(entry.labels ?? {}) }),
    checkFileRule,
  );
  const receivers = await inputsOf(
    'receivers',
    parsed.receivers,
    (entry, errors): ReceiverCreateInput => {
      if ((entry.url ?? entry.urlFile) === undefined) errors.at('url').add('or urlFile is required.');
      return {
        ...omit(entry, ['urlFile', 'tokenFile', 'certificateAuthorityFile']),
        url: files.textOf(entry, 'url', errors) ?? '',
        token: files.textOf(entry, 'token', errors) ?? null,
        certificateAuthority: files.textOf(entry, 'certificateAuthority', errors) ?? null,
      };
    },
    checkFileReceiver,
  );
  const prices = parsed.prices.flatMap((input, index) =>
    input ? { input, errors: all.of('prices', index) } : [],
  );
  readFilePrices(prices, now);
  for (const [index, name] of parsed.deletedBuiltInRules.entries()) {
    if (name && parsed.alertRules.some((rule) => rule && keyOf(rule.name) === keyOf(name)))
      source.add(['deletedBuiltInRules', index], 'This rule is also in alertRules.');
  }

  const problems = all.problems();
  const written = parsed as Written;
  const config = { source, written, clusters, alertRules, receivers, prices: written.prices };
  return { config: problems.length === 0 ? config : null, problems, files };
}

/** Runs no program, and contacts nothing. `now` is in milliseconds since the epoch. */
export async function readConfig(path: string, now: number): Promise<Reading> {
  const files = new NamedFiles(path);
  const errors = new InputErrors().about('The file');
  const text = errors.attempt(() => files.read(path));
  if (text !== undefined) return readSource(new YamlSource(asYaml(text)), files, now);
  return {
    config: null,
    problems: errors.all.map(({ message }) => ({ line: null, field: null, message })),
    files,
  };
}

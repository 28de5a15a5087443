// Builds the tables of the reference pages from the built program. Each page's tables are keyed by marker name.
import { groupBy, mapValues, upperFirst } from 'es-toolkit';
import { Level, resources } from '#core/processing';
import { settingSources } from '#platform/config/light';
import { createCommands } from '../dist/apps/server/src/commands.js';
import { METADATA } from '../dist/libs/features/promql/src/series/table.js';

const code = (text) => (text ? `\`${text}\`` : '');

/** Help is plain text, so its flags, variables and paths are marked as code here. */
const fromHelp = (text) =>
  text.replace(/(?<=^|[\s(])(--[a-z-]+|[A-Z]+_[A-Z_]+|KUBECONFIG|KUBELET|~\/[\w./]+|http:\/\/)/g, code);

function table(header, rows) {
  const line = (cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [header, header.map(() => '---'), ...rows].map(line).join('\n');
}

function settingTables() {
  const rows = Object.values(settingSources).map((source) => [
    code(source.variable),
    code(source.flag?.split(' ')[0]),
    code(source.default) || (source.ifUnset ?? ''),
    fromHelp(upperFirst(source.help)),
  ]);
  return { settings: table(['Variable', 'Flag', 'Default', 'Meaning'], rows) };
}

function metricTables() {
  const levelsOf = (resource, field) => {
    const levels = resource.levelsOf(field);
    const missing = Object.values(Level).filter((level) => !levels.includes(level));
    const names = (some) => some.join(', ').toLowerCase().replace('claim', 'PVC');
    if (missing.length === 0) return 'all';
    return missing.length < 3 ? `all but ${names(missing)}` : names(levels);
  };
  const tableOf = (resource) =>
    table(
      ['Metric', 'Unit', 'Levels', 'Meaning'],
      resource.series.map((field) => [
        code(field.name),
        field.unit,
        levelsOf(resource, field),
        field.description,
      ]),
    );
  return Object.fromEntries(resources.map((resource) => [resource.name, tableOf(resource)]));
}

/** The `kubetide_*` series follow from the metrics, which have their own page. */
function seriesTables() {
  const rows = METADATA.filter(({ name }) => !name.startsWith('kubetide_')).map(({ name, type, help }) => [
    code(name),
    type,
    help,
  ]);
  return { series: table(['Name', 'Type', 'Meaning'], rows) };
}

const termOf = (argument) => argument.name().toUpperCase();
const usageOf = (argument) => (argument.required ? termOf(argument) : `[${termOf(argument)}]`);
const meaningOf = (argument) => `${code(termOf(argument))}: ${argument.description}`;

/** The subcommands of each of these are in one section of the page. */
const GROUPED_COMMANDS = ['top', 'price'];

/** The commands that can be run, each with its full name and its section of the page. */
function runnableCommands(parent, path = []) {
  const visible = parent.createHelp().visibleCommands(parent);
  return parent.commands
    .filter((command) => visible.includes(command))
    .flatMap((command) => {
      const words = [...path, command.name()];
      return command.commands.length > 0
        ? runnableCommands(command, words)
        : [
            {
              command,
              name: words.join(' '),
              section: GROUPED_COMMANDS.includes(words[0]) ? words[0] : words.join(' '),
            },
          ];
    });
}

/** A row for each visible flag of a command. */
function flagsOf({ command, name, section }) {
  const help = command.createHelp();
  return command.options
    .filter(({ hidden }) => !hidden)
    .map((option) => ({
      term: option.flags,
      meaning: help.optionDescription(option).replaceAll('"', '`'),
      isConnection: option.helpGroupHeading === 'Server:',
      name,
      section,
    }));
}

/** A flag appears once: with its command, or in the table of shared flags if several commands have it. */
function commandTables() {
  const commands = runnableCommands(createCommands());
  const commandRows = commands.map(({ command, name }) => [
    code([name, ...command.registeredArguments.map(usageOf)].join(' ')),
    command.aliases().map(code).join(', '),
    fromHelp([upperFirst(command.description()), ...command.registeredArguments.map(meaningOf)].join('. ')),
  ]);

  /** Names a section instead of its commands if all of them are among the users. */
  const namesOf = (users) => {
    const isWhole = (section) =>
      commands.every((each) => each.section !== section || users.some(({ name }) => name === each.name));
    return [...new Set(users.map(({ name, section }) => (isWhole(section) ? section : name)))];
  };
  const flags = Object.values(groupBy(commands.flatMap(flagsOf), ({ term, meaning }) => `${term} ${meaning}`))
    .map((users) => ({
      ...users[0],
      names: namesOf(users),
      sections: new Set(users.map((user) => user.section)),
    }))
    // The flags of `serve` are the settings, which have their own page.
    .filter(({ names }) => !names.includes('serve'));

  const markerOf = ({ isConnection, sections, section }) => {
    if (isConnection) return 'connection flags';
    return sections.size > 1 ? 'shared flags' : section;
  };
  const tableOf = (rows, marker) => {
    const showsCommands = marker === 'shared flags' || GROUPED_COMMANDS.includes(marker);
    return table(
      ['Flag', 'Meaning', ...(showsCommands ? ['Commands'] : [])],
      rows.map(({ term, meaning, names }) => [
        code(term),
        fromHelp(upperFirst(meaning).replace(/ \[(KUBETIDE_\w+)\]/, '. Variable: $1')),
        ...(showsCommands ? [names.map(code).join(', ')] : []),
      ]),
    );
  };
  return {
    commands: table(['Command', 'Aliases', 'What it does'], commandRows),
    ...mapValues(groupBy(flags, markerOf), tableOf),
  };
}

export const referenceTables = () => ({
  'docs/reference/settings.md': settingTables(),
  'docs/reference/cli.md': commandTables(),
  'docs/reference/metrics.md': metricTables(),
  'docs/reference/promql.md': seriesTables(),
});

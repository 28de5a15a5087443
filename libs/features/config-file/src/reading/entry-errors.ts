import { InputErrors, type FileEntry } from '#platform/api';
import type { ConfigFileProblem } from '../problem.js';
import type { Section } from './file-schema.js';
import type { YamlSource } from './yaml-source.js';

/** Gives each entry its own errors, since the editors stop at any, and later reports them with their lines. */
export class EntryErrors {
  private readonly lists: { section: Section; index: number; errors: InputErrors }[] = [];

  constructor(private readonly source: YamlSource) {}

  of(section: Section, index: number): InputErrors {
    const errors = new InputErrors().about('This entry');
    this.lists.push({ section, index, errors });
    return errors;
  }

  entries<Input>(section: Section, inputs: Input[]): FileEntry<Input>[] {
    return inputs.map((input, index) => ({ input, errors: this.of(section, index) }));
  }

  /** Returns the problems that were added to the source since the last call, and those of the entries, by line. */
  problems(): ConfigFileProblem[] {
    for (const { section, index, errors } of this.lists) {
      for (const { field, message } of errors.all) {
        const path = field ?? [];
        // The API's labels are a list in key order, and the file's are a map.
        const key = path[0] === 'labels' && path[1] && this.labelKeys(section, index)[Number(path[1])];
        this.source.add([section, index, ...(typeof key === 'string' ? ['labels', key] : path)], message);
      }
    }
    return this.source.problems.splice(0).sort((a, b) => (a.line ?? 0) - (b.line ?? 0));
  }

  private labelKeys(section: Section, index: number): string[] {
    const entry = (this.source.value as Record<Section, { labels?: object }[]>)[section][index];
    return Object.keys(entry?.labels ?? {}).sort();
  }
}

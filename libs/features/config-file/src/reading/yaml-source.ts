import { isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseAllDocuments, visit } from 'yaml';
import type { Document, Node } from 'yaml';
import { z } from 'zod';
import { plainText } from '#platform/common';
import { normalizeKubeconfigText } from '#platform/kubernetes';
import type { ConfigFileProblem } from '../problem.js';

const MAX_MESSAGE_LENGTH = 500;
/** Enough for each cluster of a large fleet to refer to several anchors, but not for aliases that multiply. */
const MAX_ALIASES = 10_000;

export type Path = readonly PropertyKey[];

interface Place {
  node: unknown;
  offset: number;
}

/** The parsed text of the file. It collects problems, and finds the line of each. */
export class YamlSource {
  readonly text: string;
  readonly problems: ConfigFileProblem[] = [];
  /** Undefined if the text is not valid YAML. */
  readonly value: unknown;
  private readonly lines = new LineCounter();
  private readonly document: Document | undefined;

  constructor(given: string) {
    this.text = normalizeKubeconfigText(given);
    const documents = parseAllDocuments(this.text, {
      merge: true,
      prettyErrors: false,
      logLevel: 'silent',
      lineCounter: this.lines,
    });
    for (const { pos, message } of documents.flatMap(({ errors, warnings }) => [...errors, ...warnings]))
      this.addAt(pos[0], null, `This is not valid YAML: ${message}.`);
    const [document, second] = documents.filter(({ contents }) => !isScalar(contents) || contents.source);
    if (second) this.addAt(second.range[0], null, 'A second YAML document starts here. Give only one.');
    this.document = document;
    if (this.problems.length === 0) this.value = document ? this.toValue(document) : null;
  }

  add(path: Path, message: string): void {
    this.addAt(this.find(path).offset, z.core.toDotPath([...path]) || null, message);
  }

  addAtEnd(message: string): void {
    this.addAt(this.text.trimEnd().length, null, message);
  }

  /** The text of a scalar as it was written, such as 1.10 for the number 1.1. */
  writtenAt(path: Path): string | undefined {
    const { node } = this.find(path);
    return isScalar(node) ? node.source : undefined;
  }

  /** Whether a map is written without braces, so that nothing marks its end. */
  isBlockMap(path: Path): boolean {
    const { node } = this.find(path);
    return isMap(node) && !node.flow;
  }

  private addAt(offset: number, field: string | null, message: string): void {
    this.problems.push({
      line: Math.max(1, this.lines.linePos(offset).line),
      field: field && plainText(field, MAX_MESSAGE_LENGTH),
      message: plainText(message, MAX_MESSAGE_LENGTH),
    });
  }

  private toValue(document: Document): unknown {
    const anchors = new Set<string | undefined>();
    visit(document, {
      Node: (_, node) => {
        if (!isAlias(node)) anchors.add(node.anchor);
        else if (!anchors.has(node.source))
          this.addAt(node.range?.[0] ?? 0, null, `The alias *${node.source} has no anchor before it.`);
      },
    });
    if (this.problems.length > 0) return undefined;
    try {
      return document.toJS({ maxAliasCount: MAX_ALIASES });
    } catch {
      this.addAt(0, null, 'The YAML aliases expand too far, or a merge key (<<) does not name a map.');
      return undefined;
    }
  }

  /** For a field that is missing, this gives the offset of what should hold it. */
  private find(path: Path): Place {
    let place: Place = { node: this.document?.contents, offset: this.document?.contents?.range?.[0] ?? 0 };
    for (const step of path) {
      // The line of a value that was read from a file is that of the field that names the file.
      const next = this.child(place.node, String(step)) ?? this.child(place.node, `${String(step)}File`);
      if (!next) return { node: undefined, offset: place.offset };
      place = next;
    }
    return place;
  }

  private child(parent: unknown, key: string, seen = new Set<unknown>()): Place | undefined {
    const node = this.resolved(parent);
    const placeOf = (value: unknown, start: unknown): Place | undefined =>
      isNode(start) ? { node: this.resolved(value), offset: start.range?.[0] ?? 0 } : undefined;
    if (isSeq(node)) return placeOf(node.items[Number(key)], node.items[Number(key)]);
    if (!isMap(node) || seen.has(node)) return undefined;
    seen.add(node);
    const pairOf = (name: string) =>
      node.items.find((pair) => isScalar(pair.key) && pair.key.source === name);
    const pair = pairOf(key);
    if (pair) return placeOf(pair.value, pair.key);
    const merged = pairOf('<<')?.value;
    return (isSeq(merged) ? merged.items : [merged]).map((each) => this.child(each, key, seen)).find(Boolean);
  }

  private resolved(node: unknown): Node | undefined {
    if (isAlias(node)) return this.document && node.resolve(this.document);
    return isNode(node) ? node : undefined;
  }
}

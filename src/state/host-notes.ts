/** A note on the lock that gives each host a short text, at six bytes a host. */
import { hash } from 'node:crypto';
import * as z from 'zod/mini';
import type { NoteChanges, Notes } from '../kubernetes/types.js';
import { getOrCreate } from '../support/maps.js';
import { readNote, serialise } from './notes.js';

const TAG_LENGTH = 6;
/** Kubernetes allows 5,000 Nodes. Hosts that have left their inventory are the first to be dropped. */
const MAX_HOSTS = 6000;

const schema = z.object({ groups: z.array(z.object({ text: z.string(), hosts: z.string() })) });

export class HostNotes {
  constructor(private readonly key: string) {}

  /** The texts of those hosts that have one, the most recently stored first. */
  read(notes: Notes, hosts: readonly string[]): Map<string, string> {
    const names = new Map(hosts.map((host) => [tagOf(host), host]));
    const found = new Map<string, string>();
    for (const [tag, text] of this.#entries(notes)) {
      const host = names.get(tag);
      if (host !== undefined) found.set(host, text);
    }
    return found;
  }

  /** Null removes a host's text. */
  storing(notes: Notes, texts: ReadonlyMap<string, string | null>): NoteChanges {
    const entries = new Map([...texts].map(([host, text]) => [tagOf(host), text]));
    for (const [tag, text] of this.#entries(notes)) {
      if (!entries.has(tag) && entries.size < MAX_HOSTS) entries.set(tag, text);
    }
    const tagsByText = new Map<string, string[]>();
    for (const [tag, text] of entries) {
      if (text !== null) getOrCreate(tagsByText, text, () => []).push(tag);
    }
    const groups = [...tagsByText].map(([text, tags]) => ({ text, hosts: tags.join('') }));
    return { [this.key]: serialise({ groups }) };
  }

  *#entries(notes: Notes): Iterable<[tag: string, text: string]> {
    for (const { text, hosts } of readNote(notes, this.key, schema)?.groups ?? []) {
      for (let at = 0; at < hosts.length; at += TAG_LENGTH) {
        yield [hosts.slice(at, at + TAG_LENGTH), text];
      }
    }
  }
}

/** A cache, because each turn stores the progress of the whole fleet. */
const tags = new Map<string, string>();

function tagOf(host: string): string {
  if (tags.size > 2 * MAX_HOSTS) tags.clear();
  return getOrCreate(tags, host, () => hash('sha256', host, 'base64url').slice(0, TAG_LENGTH));
}

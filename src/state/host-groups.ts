/** A short text for each host. The Lease is sent whole at each renewal, so a host takes six bytes. */
import { hash } from 'node:crypto';
import * as z from 'zod/mini';
import { getOrCreate } from '../support/maps.js';

const TAG_LENGTH = 6;
/** Kubernetes allows 5,000 Nodes. Hosts that have left their inventory are the first to be dropped. */
const MAX_HOSTS = 6000;

export const hostGroups = z.object({ text: z.string(), hosts: z.string() });

type Groups = readonly z.infer<typeof hostGroups>[];

/** Returns a look-up of the text of a host. */
export function textsIn(groups: Groups): (host: string) => string | undefined {
  const texts = new Map(entriesOf(groups));
  return (host) => (texts.size > 0 ? texts.get(tagOf(host)) : undefined);
}

export function withText(groups: Groups, hosts: readonly string[], text: string): Groups {
  const texts = new Map(hosts.map((host) => [tagOf(host), text]));
  for (const [tag, earlier] of entriesOf(groups)) {
    if (!texts.has(tag) && texts.size < MAX_HOSTS) texts.set(tag, earlier);
  }
  const tagsByText = new Map<string, string[]>();
  for (const [tag, each] of texts) getOrCreate(tagsByText, each, () => []).push(tag);
  return [...tagsByText].map(([each, tags]) => ({ text: each, hosts: tags.join('') }));
}

function* entriesOf(groups: Groups): Iterable<[tag: string, text: string]> {
  for (const { text, hosts } of groups) {
    for (let at = 0; at < hosts.length; at += TAG_LENGTH) {
      yield [hosts.slice(at, at + TAG_LENGTH), text];
    }
  }
}

function tagOf(host: string): string {
  return hash('sha256', host, 'base64url').slice(0, TAG_LENGTH);
}

import { count, someOf } from '../support/count.js';
import { formatEndpoint } from '../support/endpoint.js';
import {
  line,
  marked,
  problemLine,
  section,
  span,
  STATUS,
  widest,
  type Document,
  type Line,
} from './document.js';
import type { HostKeyResult, TrustResult } from './types.js';

/** From calm to urgent. */
const TITLES: readonly (readonly [HostKeyResult['status'], string])[] = [
  ['known', 'Already known'],
  ['recorded', 'Recorded'],
  ['unknown', 'Unknown'],
  ['not-read', 'Not read yet'],
  ['failed', 'Failed'],
];

export function describeTrust({ keys, result }: TrustResult): Document {
  const width = widest(keys.map(({ name }) => name)) + 1;
  const groups = TITLES.map(([status, title]) => ({
    title,
    members: keys.filter((key) => key.status === status),
  })).filter(({ members }) => members.length > 0);
  const tally = groups.map(({ title, members }) => `${members.length} ${title.toLowerCase()}`);
  return {
    sections: groups.flatMap(({ title, members }) =>
      section(title, [...members.flatMap((key) => keyLines(key, width)), ...placeLines(members)]),
    ),
    summary: span(`${count(keys.length, 'host key')}: ${tally.join(', ')}.`, STATUS[result].tone),
  };
}

function keyLines(key: HostKeyResult, width: number): Line[] {
  const { name, status, type, fingerprint, error } = key;
  const mark = span(name.padEnd(width));
  if (status === 'known') return [];
  if (error) return [problemLine(mark, error)];
  if (!fingerprint) return [marked(mark, 'Its jump host must be trusted first')];
  return [marked(mark, `${fingerprint} ${type ?? ''} at ${formatEndpoint(key)}`)];
}

function placeLines(keys: readonly HostKeyResult[]): Line[] {
  const places = [...new Set(keys.flatMap(({ place, error }) => (error ? [] : (place ?? []))))];
  return places.length === 0 ? [] : [line(`Destination: ${someOf(places)}`, 'dim')];
}

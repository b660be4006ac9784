import type { CertificateChange, Change, ChangeAction, VariableChange } from '../plan/types.js';
import type { ShownCertificate } from '../proxy/types.js';
import { SHORT_LIST } from './host-list.js';
import { line, list, span, type Line, type Span } from './document.js';

type Entries = NonNullable<VariableChange['entries']>;

const MARKS: Readonly<Record<ChangeAction, Span>> = {
  add: span('+', 'good'),
  update: span('~', 'warn'),
  remove: span('-', 'bad'),
};

export function changeLine(change: Change): Line {
  switch (change.kind) {
    case 'env':
      return change.entries
        ? headed(change, change.name, beforeAndAfter(change, change.entries))
        : valueLine(change, change.name);
    case 'certificate':
      return headed(
        change,
        `${change.intermediate ? 'intermediate' : 'trusted'} CA ${change.subject}`,
        certificateDetails(change),
      );
    case 'winhttp':
      return valueLine(change, change.name);
    case 'service-override':
      return headed(change, `${change.name} of the ${change.service} service`, [
        line(`in ${change.registryValue}`, 'dim'),
        ...beforeAndAfter(change),
      ]);
    case 'shutdown-script':
      return headed(change, `shutdown script ${change.name}`, beforeAndAfter(change));
  }
}

export function certificateLine({ subject, thumbprint, expires }: ShownCertificate): Line {
  return { ...line(subject), details: certificateDetails({ name: thumbprint, expires }) };
}

function certificateDetails({
  name,
  expires,
}: Pick<CertificateChange, 'name' | 'expires'>): Line[] {
  return [line(`expires ${expires.slice(0, 10)}, thumbprint ${name}`, 'dim')];
}

function valueLine(change: Change, name: string): Line {
  if (change.action === 'update') return headed(change, name, beforeAndAfter(change));
  return headed(change, `${name} ${delimited(change.after ?? change.before ?? '')}`, []);
}

function headed({ action, reason }: Change, text: string, details: readonly Line[]): Line {
  const mark = MARKS[action];
  const note = reason === undefined ? [] : [span(` (${reason})`)];
  return { mark, spans: [list(text, mark.tone), ...note], details };
}

/** What comes and goes between two long lists, such as an override's NO_PROXY or WinHTTP's bypass list. */
export function entriesBetween(before: string | null, after: string | null): Entries | undefined {
  const [old = [], wanted = []] = [before, after].map((text) => text?.split(/[\s,;]+/) ?? []);
  if (Math.min(old.length, wanted.length) <= SHORT_LIST) return undefined;
  const only = (these: string[], others: Set<string>): string[] =>
    these.filter((entry) => entry !== '' && !others.has(entry));
  const [added, removed] = [only(wanted, new Set(old)), only(old, new Set(wanted))];
  return added.length + removed.length > 0 ? { added, removed } : undefined;
}

function beforeAndAfter(
  { before, after }: Change,
  entries = entriesBetween(before, after),
): Line[] {
  const { added = [], removed = [] } = entries ?? {};
  const total = added.length + removed.length;
  if (total > SHORT_LIST) {
    const sides = [side('remove', removed), side('add', added)];
    return sides.flat().map((each) => ({ ...each, flows: true }));
  }
  if (total > 0) {
    return [
      ...removed.flatMap((entry) => side('remove', [entry])),
      ...added.flatMap((entry) => side('add', [entry])),
    ];
  }
  if (before === after) return after === null ? [] : [{ spans: [list(delimited(after), 'dim')] }];
  return [
    ...side('remove', before === null ? [] : [before]),
    ...side('add', after === null ? [] : [after]),
  ];
}

function side(action: 'add' | 'remove', values: readonly string[]): Line[] {
  const mark = MARKS[action];
  const text = values.map(delimited).join(', ');
  return text === '' ? [] : [{ mark, spans: [list(text, mark.tone)] }];
}

/** Quotes a value whose ends would otherwise be invisible. */
export function delimited(value: string): string {
  return value === '' || value !== value.trim() ? `"${value}"` : value;
}

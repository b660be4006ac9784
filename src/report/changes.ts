import type { CertificateChange, Change, ChangeAction } from '../plan/types.js';
import type { ShownCertificate } from '../proxy/types.js';
import { line, span, type Line, type Span } from './document.js';

const MARKS: Readonly<Record<ChangeAction, Span>> = {
  add: span('+', 'good'),
  update: span('~', 'warn'),
  remove: span('-', 'bad'),
};

export function changeLine(change: Change): Line {
  switch (change.kind) {
    case 'env':
      return change.entries
        ? headed(change, change.name, entryLines(change, change.entries))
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
  const value = delimited(change.after ?? change.before ?? '');
  return headed(change, `${name} ${value}`, []);
}

function headed({ action, reason }: Change, text: string, details: readonly Line[]): Line {
  const mark = MARKS[action];
  const note = reason === undefined ? [] : [span(` (${reason})`)];
  return { mark, spans: [span(text, mark.tone), ...note], details };
}

function entryLines(
  change: Change,
  { added, removed }: { readonly added: readonly string[]; readonly removed: readonly string[] },
): Line[] {
  if (added.length + removed.length === 0) return beforeAndAfter(change);
  return [
    ...removed.map((entry) => side('remove', entry)),
    ...added.map((entry) => side('add', entry)),
  ];
}

function beforeAndAfter({ before, after }: Change): Line[] {
  if (before === after) return after === null ? [] : [line(delimited(after), 'dim')];
  return [
    ...(before === null ? [] : [side('remove', before)]),
    ...(after === null ? [] : [side('add', after)]),
  ];
}

function side(action: 'add' | 'remove', value: string): Line {
  return { mark: MARKS[action], spans: [span(delimited(value), MARKS[action].tone)] };
}

/** Quotes a value whose ends would otherwise be invisible. */
export function delimited(value: string): string {
  return value === '' || value !== value.trim() ? `"${value}"` : value;
}

import { count } from '../support/count.js';
import {
  line,
  message,
  remedy,
  section,
  span,
  widest,
  type Document,
  type Line,
  type Span,
} from './document.js';
import type { Check, DoctorResult, UrlResult } from './types.js';

const OUTCOMES: Readonly<Record<Check['outcome'], Span>> = {
  pass: span('ok  ', 'good'),
  warn: span('warn', 'warn'),
  fail: span('FAIL', 'bad'),
};

export function describeDoctor({ checks }: DoctorResult): Document {
  if (checks.length === 0) return { sections: [], summary: null };
  const total = (outcome: Check['outcome']): number =>
    checks.filter((check) => check.outcome === outcome).length;
  const [failed, warned] = [total('fail'), total('warn')];
  const parts = [
    failed > 0 && `${failed} failed`,
    warned > 0 && count(warned, 'warning'),
    `${total('pass')} passed`,
  ];
  const worst = failed > 0 ? 'fail' : warned > 0 ? 'warn' : 'pass';
  return {
    sections: [{ title: [], lines: checks.map(checkLine) }],
    summary: span(
      `${count(checks.length, 'check')}: ${parts.filter(Boolean).join(', ')}.`,
      OUTCOMES[worst].tone,
    ),
  };
}

export function describeUrl({ url, verdicts }: UrlResult): Document {
  const width = widest(verdicts.map(({ client }) => client));
  const lines = verdicts.map(({ client, proxied, reason }) => ({
    mark: span(client.padEnd(width + 1)),
    spans: [proxied ? span('proxied', 'warn') : span('direct ', 'good'), span(`  ${reason}`)],
  }));
  return {
    sections: section(url, [
      ...lines,
      line("The kubelet and containerd follow Go's rules.", 'dim'),
    ]),
    summary: null,
  };
}

function checkLine({ name, subject, outcome, message: text, hint = '' }: Check): Line {
  const body = message(OUTCOMES[outcome], text, outcome === 'pass' ? [] : remedy({ hint }));
  const about = subject === undefined ? name : `${name} (${subject})`;
  return { ...body, spans: [span(`${about}: `, 'strong'), ...body.spans] };
}

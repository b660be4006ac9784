import { count } from '../support/count.js';
import { formatEndpoint } from '../support/endpoint.js';
import { certificateLine } from './changes.js';
import { line, message, section, span, table, type Document } from './document.js';
import type { ConfigResult, InitResult } from './types.js';

export function describeConfig(result: ConfigResult): Document {
  const { inventory, source, desired, certificates, settings, hosts } = result;
  return {
    sections: [
      ...section(`Variables (source: ${source})`, table(Object.entries(desired))),
      ...section('Trusted CAs', certificates.map(certificateLine)),
      ...section('Settings', table(Object.entries(settings))),
      ...section('Hosts', table(hosts.map((host) => [host.name, login(host)]))),
    ],
    summary: result.error
      ? null
      : span(`${inventory} is valid: ${count(hosts.length, 'host')}.`, 'good'),
  };
}

export function describeInit({ inventory, source, nodes, next, error }: InitResult): Document {
  if (error) return { sections: [], summary: null };
  const found = [
    {
      ...line(
        `${count(nodes.length, 'Windows Node')}${nodes.length > 0 ? ': ' : ''}${nodes.join(', ')}`,
      ),
      flows: true,
    },
    line(`Proxy source: ${source}`),
  ];
  const steps = next.map((step, index) => message(span(`${index + 1}.`), step));
  return {
    sections: [...section('Found', found), ...section('Next', steps)],
    summary: span(`Wrote ${inventory}.`, 'good'),
  };
}

function login({
  name,
  user,
  address,
  port,
  node,
  proxyJump,
}: ConfigResult['hosts'][number]): string {
  const route = proxyJump === undefined ? '' : ` via ${proxyJump}`;
  const target = `${user}@${formatEndpoint({ address, port })}${route}`;
  return node === null || node === name ? target : `${target} (Node ${node})`;
}

import { expect } from 'chai';
import type { ClusterNode } from '../../../src/kubernetes/types.js';
import { NodeMatcher } from '../../../src/fleet/match.js';

const NODES = {
  'win-elm-04.larch.example': '192.0.2.14',
  'win-elm-05.larch.example': '192.0.2.15',
  'ip-192-0-2-16.compute.example': '192.0.2.16',
  'a-very-long-pool-name-aaaaa': '192.0.2.17',
  'a-very-long-pool-name-bbbbb': '192.0.2.18',
};

const matcher = new NodeMatcher(
  Object.entries(NODES).map(
    ([name, address]) =>
      ({ name, addresses: [{ type: 'InternalIP', address }] }) as unknown as ClusterNode,
  ),
);

function match(name: string, address: string, computerName: string, node: string | null = null) {
  try {
    return matcher.match({ name, address, node, port: 22, user: 'admin' }, computerName).name;
  } catch (error) {
    return (error as { code: string }).code;
  }
}

describe('matching a host to its Node', () => {
  const cases: [string, Parameters<typeof match>, string][] = [
    [
      'a short name in another case',
      ['WIN-ELM-04', '192.0.2.14', 'WIN-ELM-04'],
      'win-elm-04.larch.example',
    ],
    ['the computer name alone', ['first', 'nat.example', 'WIN-ELM-04'], 'win-elm-04.larch.example'],
    ['the address alone', ['first', '192.0.2.16', 'EC2AMAZ-7H2'], 'ip-192-0-2-16.compute.example'],
    [
      'a cut computer name and an address',
      ['b', '192.0.2.18', 'A-VERY-LONG-POO'],
      'a-very-long-pool-name-bbbbb',
    ],
    [
      'a node key that nothing contradicts',
      ['x', 'nat.example', 'OTHER', 'win-elm-05'],
      'win-elm-05.larch.example',
    ],
    ['a cut computer name alone', ['b', 'nat.example', 'A-VERY-LONG-POO'], 'node-ambiguous'],
    ["another Node's address", ['WIN-ELM-04', '192.0.2.15', 'WIN-ELM-04'], 'node-ambiguous'],
    ["another Node's machine", ['win-elm-04', 'nat.example', 'WIN-ELM-05'], 'node-ambiguous'],
    ['a contradicted node key', ['x', '192.0.2.14', 'OTHER', 'win-elm-05'], 'node-ambiguous'],
    ["the inventory's label alone", ['win-elm-04', 'nat.example', 'OTHER'], 'node-not-found'],
    [
      'a node key that names no Node',
      ['x', '192.0.2.14', 'WIN-ELM-04', 'win-elm-09'],
      'node-not-found',
    ],
  ];
  for (const [title, host, outcome] of cases) {
    it(`${title} gives ${outcome}`, () => expect(match(...host)).to.equal(outcome));
  }
});

import { expect } from 'chai';
import type { RawProcess, RawService } from '../../../src/windows/protocol.js';
import { kubeletServer, toServiceFacts } from '../../../src/windows/services.js';

const block = (text: string) => Buffer.from(text, 'utf16le').toString('base64');

function worker(name: string, launchedBy: string[] = [], more: Partial<RawProcess> = {}) {
  const environment = block('A=1\0\0');
  return { name, pid: 4, launchedBy, environment, problem: null, apiServers: [], ...more };
}

function service(name: string, more: Partial<RawService> = {}): RawService {
  const state = { automatic: true, running: true, usesNssm: false };
  return { name, ...state, overrides: [], processes: [], ...more };
}

const factsOf = (raw: RawService) => toServiceFacts([raw.name], [raw])[0];
const read = (more: Partial<RawProcess>) =>
  factsOf(service('x', { processes: [worker('x', [], more)] })).processes[0];

describe("a host's services", () => {
  it('are by default those that run or should', () => {
    const installed = [
      service('kubelet', { automatic: false }),
      service('containerd', { running: false }),
      service('docker', { automatic: false, running: false }),
    ];
    expect(toServiceFacts(null, installed).map(({ name }) => name)).to.eql([
      'kubelet',
      'containerd',
    ]);
  });

  const defaults: [string, RawService[], string[]][] = [
    [
      "AKS's kubelet even while it is stopped",
      ['kubelet', 'kubeproxy'].map((name) => service(name, { automatic: false, running: false })),
      ['kubelet'],
    ],
    [
      'an add-on only while it works',
      [
        service('flanneld', { running: false }),
        service('CalicoFelix', { processes: [worker('ping', ['nssm', 'powershell'])] }),
        service('CalicoNode', { processes: [worker('powershell', ['nssm'])] }),
      ],
      ['CalicoNode'],
    ],
    ['no unknown service', [service('backup')], []],
  ];
  for (const [title, installed, expected] of defaults) {
    it(`include by default ${title}`, () => {
      expect(toServiceFacts(null, installed).map(({ name }) => name)).to.eql(expected);
    });
  }

  const wrapped: [string, string, string[], string[]][] = [
    ['Kubelet', 'powershell', ['ping', 'kubelet-1.34'], ['kubelet-1.34']],
    ['kubelet', 'powershell', ['ping'], []],
    ['rke2-agent', 'rke2', ['calico-node', 'kubelet', 'containerd'], ['kubelet', 'containerd']],
    ['custom', 'nssm', ['anything'], ['anything']],
  ];
  for (const [name, wrapper, children, expected] of wrapped) {
    it(`take [${expected}] for ${name}, whose ${wrapper} runs ${children}`, () => {
      const processes = children.map((child) => worker(child, [wrapper]));
      const { processes: found } = factsOf(service(name, { processes }));
      expect(found.map((process) => process.name)).to.eql(expected);
    });
  }

  it('hold the variables up to the end of the block, as Windows would find them', () => {
    const text = '=C:=C:\\k\0http_proxy=a=b\0EMPTY=\0HTTP_PROXY=second\0\0NO_PROXY=left over\0';
    expect([...(read({ environment: block(text) }).environment ?? [])]).to.eql([
      ['=C:', 'C:\\k'],
      ['HTTP_PROXY', 'a=b'],
      ['EMPTY', ''],
    ]);
  });

  it('are unreadable, not empty, when the block is cut short or refused', () => {
    expect(read({ environment: block('A=1\0HTTP_PRO') }).environment).to.equal(null);
    expect(read({ environment: null, problem: 'denied' })).to.include({
      environment: null,
      unreadableBecause: 'denied',
    });
  });

  it("are shadowed by NSSM's values only under NSSM, and never by an empty list", () => {
    const overrides: RawService['overrides'] = [
      { layer: 'Environment', entries: ['A=1'] },
      { layer: 'AppEnvironment', entries: [] },
      { layer: 'AppEnvironmentExtra', entries: ['A=2'] },
    ];
    const blamed = (usesNssm: boolean) =>
      factsOf(service('x', { overrides, usesNssm })).overrides.map((one) => one.registryValue);
    const key = 'HKLM\\SYSTEM\\CurrentControlSet\\Services\\x';
    expect(blamed(false)).to.eql([`${key}\\Environment`]);
    expect(blamed(true)).to.eql([`${key}\\Environment`, `${key}\\Parameters\\AppEnvironmentExtra`]);
  });

  it("name the kubelet's API server only when there is no doubt", () => {
    const serverOf = (...apiServers: string[]) =>
      kubeletServer([
        service('rke2', { processes: [worker('kubelet', ['rke2'], { apiServers })] }),
      ]);
    expect(serverOf('https://a.example', 'https://a.example')).to.equal('https://a.example');
    expect(serverOf('https://a.example', 'https://b.example')).to.equal(null);
    expect(serverOf()).to.equal(null);
  });
});

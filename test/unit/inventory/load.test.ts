import { homedir } from 'node:os';
import { join } from 'node:path';
import { expect } from 'chai';
import { HOSTS, MINIMAL, PROXY, useFolder } from './support.js';

describe('loading an inventory', () => {
  const { path, write, load, resolve, refusal } = useFolder();

  for (const ssh of ['{password: {Secret1}}', '{password: ab,Secret1}']) {
    it(`does not show the secret in ssh: ${ssh}, which YAML reads as a key`, async () => {
      const message = await refusal(load(`${MINIMAL}\nssh: ${ssh}`));
      expect(message).to.include('has a key without a value').and.not.include('Secret1');
    });
  }

  it('fills in every default', async () => {
    expect(await load(MINIMAL)).to.deep.include({
      path: path('inventory.yaml'),
      cluster: { lockNamespace: 'kube-system', windowsOperator: 'defer' },
      proxy: {
        source: { value: 'none', where: `${path('inventory.yaml')}:1` },
        extraNoProxy: [],
        checkUrls: [],
        allowProxiedApiServer: false,
      },
      env: [],
      services: null,
      secrets: [],
      serviceOverrides: 'report',
      verification: 'process',
      antrea: {
        cleanup: 'auto',
        script: 'C:\\k\\antrea\\Clean-AntreaNetwork.ps1',
        arguments: null,
      },
      rollout: {
        drainTimeoutMs: 600_000,
        rebootTimeoutMs: 1_200_000,
        settleMs: 30_000,
        lockDurationMs: 120_000,
        minAvailable: { count: 1 },
        maxUnavailable: { count: 1 },
        canary: 1,
        window: null,
        deleteEmptyDirData: false,
        evictUnmanagedPods: false,
        restartOnCaChange: true,
      },
      warnings: [],
    });
  });

  it('gives each proxy value its line, under any spelling of its key', async () => {
    const { proxy } = await load(
      `${HOSTS}proxy:\n  HTTP_PROXY: " p.example:80 "\n  no_proxy:\n    - a\n    -\n    - b;c\n  ExtraNoProxy: d`,
    );
    const at = (line: number) => `${path('inventory.yaml')}:${line}`;
    expect(proxy.source.value).to.equal('static');
    expect(proxy.httpProxy).to.eql({ value: 'p.example:80', where: at(3) });
    expect(proxy.noProxy).to.eql([
      { value: 'a', where: at(5) },
      { value: 'b;c', where: at(7) },
    ]);
    expect(proxy.extraNoProxy).to.eql([{ value: 'd', where: at(8) }]);
  });

  it('takes two spellings of a key that agree', async () => {
    const { proxy } = await load(`${HOSTS}proxy: {HTTP_PROXY: p.example, http_proxy: p.example}`);
    expect(proxy.httpProxy?.value).to.equal('p.example');
  });

  it('starts paths from its own folder', async () => {
    const { cluster, proxy } = await load(
      `${HOSTS}cluster: {kubeconfig: k}\nproxy: {source: none, trustedCA: ca.pem, file: ~/f, kubeconfig: m}`,
    );
    expect(cluster?.kubeconfig).to.equal(path('k'));
    expect(proxy.trustedCA?.value).to.eql({ file: path('ca.pem') });
    expect(proxy.file?.value).to.equal(join(homedir(), 'f'));
    expect(proxy.kubeconfig?.value).to.equal(path('m'));
  });

  const accepted: [string, string, unknown][] = [
    ['cluster: None', 'cluster', null],
    ['cluster: {windowsOperator: takeOver}', 'cluster.windowsOperator', 'take-over'],
    ['services: kubelet, containerd, Kubelet', 'services', ['kubelet', 'containerd']],
    ['verification: Boot', 'verification', 'boot'],
    ['service_overrides: Align', 'serviceOverrides', 'align'],
    ['antrea: {cleanup: off}', 'antrea.cleanup', 'off'],
    ['antrea: {cleanup: false}', 'antrea.cleanup', 'off'],
    [
      'antrea: {arguments: {-A: off, B: true, C: 1.10}}',
      'antrea.arguments',
      { A: 'off', B: true, C: '1.10' },
    ],
    ['rollout:', 'rollout.settleMs', 30_000],
    ['rollout: {settle: 0s}', 'rollout.settleMs', 0],
    ['rollout: {settle: 1h 30m}', 'rollout.settleMs', 5_400_000],
    ['rollout: {settle: 1.5 Minutes}', 'rollout.settleMs', 90_000],
    ['rollout: {minAvailable: 0}', 'rollout.minAvailable', { count: 0 }],
    ['rollout: {minAvailable: 75%}', 'rollout.minAvailable', { percent: 75 }],
    ['rollout: {maxUnavailable: 10%}', 'rollout.maxUnavailable', { percent: 10 }],
    ['rollout: {max_unavailable: 1}', 'rollout.countsEveryNode', true],
    ['rollout: {canary: 3}', 'rollout.canary', 3],
    ['rollout: {restartOnCaChange: no}', 'rollout.restartOnCaChange', false],
    ['rollout: {waitForBudgets: yes}', 'rollout.waitForBudgets', true],
    ['rollout: {skipWaitForDeleteTimeout: 5m}', 'rollout.skipWaitForDeleteTimeoutMs', 300_000],
    [
      'rollout: {window: {start: 22:00, end: 24:00}}',
      'rollout.window',
      { days: [0, 1, 2, 3, 4, 5, 6], start: 1320, end: 0, timeZone: 'UTC' },
    ],
    [
      'rollout: {window: {days: [fri - mon, "Wednesday, sat"], start: "0:05", end: "04:30", timezone: europe/berlin}}',
      'rollout.window',
      { days: [0, 1, 3, 5, 6], start: 5, end: 270, timeZone: 'Europe/Berlin' },
    ],
  ];
  for (const [text, key, value] of accepted) {
    it(`reads ${text}`, async () => {
      expect(await load(MINIMAL + text)).to.have.deep.nested.property(key, value);
    });
  }

  const window = (keys: string) => `rollout: {window: {start: "1:00", ${keys}}}`;
  const refused: [string, string][] = [
    ['rolout: {}', 'rolout is not a known key | Did you mean rollout?'],
    ['extends: a.yaml', 'extends is not a known key | The keys here are'],
    ['cluster: {password: a}', 'password is not a known key | The keys here are'],
    ['ssh: {prot: 22}', 'Did you mean port?'],
    ['ssh: {key: a}', 'Did you mean privateKey?'],
    ['ssh: {port: 1, Port: 2}', 'another spelling of port'],
    ['ssh: {port: 70000}', 'ssh.port cannot be "70000" | Write a port'],
    ['ssh: {hostKeyChecking: no}', 'strict, accept-new'],
    ['ssh: {user: "CORP\\admin"}', 'single quotes'],
    ['ssh: [a]', 'ssh cannot be a list'],
    ['cluster: prod', 'Write `none`, or a map'],
    ['cluster: {lockNamespace: A_b}', 'cluster.lockNamespace cannot be "A_b"'],
    ['services: []', 'services is empty'],
    ['services: [a\\b]', 'services[0] is not valid'],
    ['antrea: {cleanup: true}', 'auto, required, off, absent'],
    ['antrea: {script: clean.ps1}', 'full path'],
    ['antrea: {arguments: {a;b: 1}}', "is not a parameter's name"],
    ['antrea: {arguments: {a: 1, -A: 2}}', 'is given twice'],
    ['rollout: {settle: 30}', 'with its unit'],
    ['rollout: {settle: -1s}', 'rollout.settle cannot be "-1s"'],
    ['rollout: {drainTimeout: 0s}', 'more than 0s'],
    ['rollout: {rebootTimeout: 25d}', 'at most 7d'],
    ['rollout: {lockDuration: 1s}', 'whole seconds from 2s'],
    ['rollout: {lockDuration: 2500ms}', 'whole seconds from 2s'],
    ['rollout: {minAvailable: 101%}', 'up to 100%'],
    ['rollout: {minAvailable: 0.5}', 'whole number'],
    ['rollout: {maxUnavailable: 0}', 'whole number from 1'],
    ['rollout: {maxUnavailable: 0%}', 'over 0%'],
    ['rollout: {canary: 10%}', '1 or more'],
    ['rollout: {evictUnmanagedPods: maybe}', 'true or false'],
    [window(''), 'rollout.window.end is missing'],
    [window('end: "24:30"'), '24-hour clock'],
    [window('end: "2:00", days: []'), 'days is empty'],
    [window('end: "2:00", days: [mon, t]'), 'days[1] cannot be "t"'],
    [window('end: "2:00", timeZone: BST'), 'IANA'],
    [window('end: "2:00", timeZone: Europe/Nowhere'), 'IANA'],
    ['env: {Path: a}', 'env.Path is set by Windows itself'],
    ['env: {https_proxy: a}', 'under proxy:'],
    ['env: {A: 1, a: 2}', 'only by case'],
    ['env: {A=B: 1}', 'not a valid name'],
    ['env: {A: " "}', 'env.A is empty'],
    ['env: {A: "a\\0b"}', 'NUL'],
    [`env: {A: ${'x'.repeat(32_765)}}`, 'too long'],
    ['env: [A=1]', 'env is not a map'],
  ];
  for (const [text, expected] of refused) {
    it(`refuses ${text.slice(0, 80)}`, async () => {
      const shown = await refusal(load(MINIMAL + text));
      expect(shown).to.match(/^inventory\.yaml:3: /);
      expect(shown).to.include(expected);
    });
  }

  it('never takes a missing proxy for no proxy', async () => {
    for (const text of ['', 'proxy:', 'proxy: {noProxy: a}', 'proxy: {httpProxy: ""}']) {
      expect(await refusal(load(HOSTS + text))).to.include('write source: none');
    }
  });

  it('refuses a file that is empty or not a map', async () => {
    expect(await refusal(load('# nothing\n'))).to.include('the inventory is empty');
    expect(await refusal(load('- win-1.example'))).to.include('is not a map');
  });

  it('lists every mistake at once, in the order of the file', async () => {
    const text = 'hosts: [a, A]\nssh: {port: x, usr: b}\nproxy: {source: opnshift}\nenv: {TMP: a}';
    const lines = (await refusal(load(text))).split('\n');
    expect(lines[0]).to.equal('Found 5 mistakes:');
    expect(lines.slice(1).map((line) => /:(\d): (\S+)/.exec(line)?.slice(1).join(' '))).to.eql([
      '1 A',
      '2 ssh.port',
      '2 ssh.usr',
      '3 proxy.source',
      '4 env.TMP',
    ]);
  });

  it('keeps numbers and booleans in env as they were typed', async () => {
    const { env } = await load(`${MINIMAL}env: {A: 1.10, B: 007, C: True, D: 1e3, E: "null"}`);
    expect(env.map(({ value }) => value)).to.eql(['1.10', '007', 'True', '1e3', 'null']);
  });

  describe('secrets', () => {
    it('come from variables and files', async () => {
      write('token', '\uFEFF two words \r\n  \r\n');
      const inventory = await load(
        `${HOSTS}proxy: {httpsProxy: {fromEnv: URL}}\nenv: {A: {fromFile: token}, B: b}\n` +
          'ssh: {passwordEnv: PW, passphrase: {fromFile: token}}',
        { URL: 'http://u:p@proxy.example\n', PW: ' pw ' },
      );
      expect(inventory.proxy.httpsProxy?.value).to.equal('http://u:p@proxy.example');
      expect(inventory.env).to.eql([
        { name: 'A', value: ' two words ', secret: true },
        { name: 'B', value: 'b', secret: false },
      ]);
      const warned = inventory.warnings.map((text) => /(\S+) starts or ends/.exec(text)?.[1]);
      expect(warned).to.have.members(['env.A', 'ssh.passwordEnv', 'ssh.passphrase']);
      const { hosts } = await inventory.resolveHosts(() => expect.fail());
      expect(hosts[0]?.ssh.password?.reveal()).to.equal(' pw ');
      expect(hosts[0]?.ssh.passphrase?.reveal()).to.equal(' two words ');
    });

    for (const [keys, expected] of [
      ['passwordEnv: UNSET', 'comes from UNSET, which is not set'],
      ['password: {fromEnv: EMPTY}', 'comes from EMPTY, which is empty'],
      ['password: {fromFile: blank}', 'comes from blank, which is empty'],
      ['password: {fromFile: absent}', 'Cannot find the file at absent'],
      ['password: {}', 'exactly one of fromEnv and fromFile'],
      ['password: {fromEnv: A, fromFile: b}', 'exactly one of fromEnv and fromFile'],
      ['password: {fromEnv: A}, passwordEnv: A', 'is set together with password'],
      ['password: literal', 'passwordEnv: NAME'],
    ]) {
      it(`refuses ${keys}`, async () => {
        write('blank', '\n');
        expect(await refusal(load(`${MINIMAL}ssh: {${keys}}`, { EMPTY: '' }))).to.include(expected);
      });
    }

    for (const text of [
      `${MINIMAL}ssh: {password: hunter2}`,
      `${MINIMAL}ssh: {passphrase: hunter2}`,
      `${HOSTS}proxy: {httpProxy: {fromFile: "http://u:hunter2@proxy.example"}}`,
      `${MINIMAL}cluster: {kubeconfig: "https://u:hunter2@api.example"}`,
      `${MINIMAL}ssh: {passwordEnv: hunter2}`,
      `${MINIMAL}ssh: {password:hunter2}`,
      `${MINIMAL}ssh: {proxyJump: "u:hunter2@jump.example"}`,
      `${MINIMAL}ssh:\n  password: *hunter2`,
      `${MINIMAL}ssh:\n  password: !hunter2`,
      `${MINIMAL}ssh:\n  password: |hunter2`,
      `${PROXY}hosts: ["u:hunter2@win-1.example"]`,
      `${HOSTS}proxy: http://u:hunter2@proxy.example`,
      `${HOSTS}proxy: {source: "http://u:hunter2@proxy.example"}`,
      `${HOSTS}proxy: {httpProxy: http://u:a,hunter2@proxy.example}`,
      `${HOSTS}proxy:\n  httpProxy: "http://u:hunter2@proxy.example`,
      `${HOSTS}proxy:\n  httpProxy: "http://u:\\Uhunter2@proxy.example"`,
      `${HOSTS}proxy:\n\thttpProxy: http://u:hunter2@proxy.example`,
    ]) {
      it(`are not echoed for ${JSON.stringify(text.replace(PROXY, '').replace(HOSTS, ''))}`, async () => {
        expect(await refusal(resolve(text))).not.to.include('hunter2');
      });
    }
  });
});

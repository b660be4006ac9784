import fc from 'fast-check';
import { stringify } from 'yaml';
import { idToken } from '../../harness/sim/identity-provider.js';
import type { Stage } from './stage.js';

/** Each part of a kubeconfig, with the forms that it takes. A case picks one form of each. */
export function formsOn({ port, pem, proxyUrls }: Stage) {
  const data = (name: string) => btoa(pem(name));
  const exec = (more: object) => ({
    exec: {
      apiVersion: 'client.authentication.k8s.io/v1',
      command: '../plugin',
      interactiveMode: 'IfAvailable',
      ...more,
    },
  });
  const oidc = (expires: number) => ({
    'auth-provider': {
      name: 'oidc',
      config: {
        'idp-issuer-url': `https://127.0.0.1:${port}/idp`,
        'idp-certificate-authority-data': data('root.crt'),
        'client-id': 'cli',
        'client-secret': 's/cret',
        'id-token': idToken('stored', new Date(expires)),
        'refresh-token': 'refresh-0',
      },
    },
  });
  return {
    server: {
      address: { server: `https://127.0.0.1:${port}` },
      name: { server: `https://localhost:${port}/` },
      'below a path': { server: `https://127.0.0.1:${port}/k8s/clusters/c-1` },
      redirected: { server: `https://127.0.0.1:${port}/moved` },
      'another TLS name': { server: `https://127.0.0.1:${port}`, 'tls-server-name': 'localhost' },
    },
    trust: {
      'root as data': { 'certificate-authority-data': data('root.crt') },
      'root as a file': { 'certificate-authority': '../root.crt' },
      intermediate: { 'certificate-authority': '../intermediate.crt' },
      bundle: { 'certificate-authority-data': btoa(pem('stranger.crt') + pem('root.crt')) },
      system: {},
      'none at all': { 'insecure-skip-tls-verify': true },
      stranger: { 'certificate-authority': '../stranger.crt', 'insecure-skip-tls-verify': false },
    },
    route: {
      direct: {},
      ...Object.fromEntries(Object.entries(proxyUrls).map(([k, url]) => [k, { 'proxy-url': url }])),
    },
    login: {
      token: { token: 'written' },
      'token file': { tokenFile: '../token' },
      'token and token file': { token: 'written', tokenFile: '../token' },
      password: { username: 'ops', password: 'pässword' },
      plugin: exec({ args: ['one'], env: [{ name: 'FLAVOUR', value: 'mint' }] }),
      'plugin that is told the cluster': exec({ provideClusterInfo: true }),
      'plugin that issues a certificate': exec({ args: ['cert'] }),
      'token beside a broken plugin': { token: 'written', ...exec({ command: '../absent' }) },
      'valid OIDC token': oidc(2 ** 42),
      'expired OIDC token': oidc(0),
      'token beside OIDC': { token: 'written', ...oidc(0) },
    },
    certificate: {
      none: {},
      'none either': { 'client-certificate': '' },
      files: { 'client-certificate': '../client.crt', 'client-key': '../client.key' },
      data: {
        'client-certificate-data': data('client.crt'),
        'client-key-data': data('client.key'),
      },
    },
    impersonation: {
      none: {},
      user: { as: 'Zoë 運用' },
      all: {
        as: 'ops',
        'as-uid': '1234',
        'as-groups': ['a', 'b c'],
        'as-user-extra': { 'example.com/reason': ['one', 'two'] },
      },
    },
    /** How the text is written. */
    spelling: {
      yaml: (config: object) => stringify(config),
      json: (config: object) => JSON.stringify(config, null, '\t'),
      windows: (config: object) => `\uFEFF${stringify(config).replaceAll('\n', '\r\n')}`,
      'yes and no': (config: object) => stringify(config, { trueStr: 'yes', falseStr: 'Off' }),
      'repeated keys': (config: object) =>
        stringify(config).replace(/^( *)(server|current-context): /gm, '$1$2: earlier\n$&'),
      'two documents': (config: object) => `---\n${stringify(config)}---\ncurrent-context: x\n`,
    },
    /** The files that KUBECONFIG lists. */
    layout: {
      'one file': (config: Config) => [config],
      'users apart': ({ users, ...rest }: Config) => [{ users }, rest],
      'a later namesake': (config: Config) => [
        config,
        {
          'current-context': 'other',
          users: [{ name: 'me', user: { token: 'later', as: 'later' } }],
          clusters: [{ name: 'here', cluster: { server: 'https://127.0.0.1:1' } }],
        },
      ],
    },
  };
}

type Forms = ReturnType<typeof formsOn>;
type Config = ReturnType<typeof configOf>;
export type Choice = Record<keyof Forms, string>;

export function choices(forms: Forms): fc.Arbitrary<Choice> {
  const parts = Object.entries(forms).map(([part, its]) => [
    part,
    fc.constantFrom(...Object.keys(its)),
  ]);
  return fc.record(Object.fromEntries(parts)) as fc.Arbitrary<Choice>;
}

/** The text of each file. */
export function filesFor(forms: Forms, choice: Choice): string[] {
  const pick = <P extends keyof Forms>(part: P) => forms[part][choice[part] as keyof Forms[P]];
  const config = configOf(
    { ...pick('server'), ...pick('trust'), ...pick('route') },
    { ...pick('login'), ...pick('certificate'), ...pick('impersonation') },
  );
  return pick('layout')(config).map((file) =>
    pick('spelling')({ apiVersion: 'v1', kind: 'Config', ...file }),
  );
}

function configOf(cluster: object, user: object) {
  return {
    'current-context': 'now',
    contexts: [{ name: 'now', context: { cluster: 'here', user: 'me' } }],
    clusters: [{ name: 'here', cluster }],
    users: [{ name: 'me', user }],
  };
}

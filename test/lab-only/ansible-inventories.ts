/** Generates Ansible inventories, each as its files by path. `inventory` is a file or a folder. */
import fc from 'fast-check';
import { stringify } from 'yaml';

export type Files = Record<string, string>;
type Variables = Record<string, string | number>;

const GROUPS = ['all', 'win', 'blue', 'Green', 'pool_1', 'pool_10', 'edge', 'zone', 'linux'];
const PATTERNS = [
  ...['a', 'b', 'c', 'd', 'e', 'f', 'g', 'h'].map((letter) => `win-${letter}`),
  ...['n[01:03].example', 'n02.example', 'r[a:c]-[1:5:2]', 'nat[8:10]:2222', 'nat9:2200'],
  ...['192.0.2.[1:2]', 'fd00::1', 'root@l1', 'localhost'],
];
/** Its address is a template that only Ansible can fill in. */
export const TEMPLATED_HOST = 'computed';

const oneOf = <T>(...values: T[]) => fc.constantFrom(...values);
const upTo = <T>(maxLength: number, item: fc.Arbitrary<T>) =>
  fc.array(item, { maxLength, size: 'max' });
const variable = fc.oneof(
  fc.tuple(
    oneOf('ansible_user', 'ansible_user', 'ansible_ssh_user'),
    oneOf('ops', 'CORP\\ops', 'a b', 'u@corp', '{{ team }}-admin'),
  ),
  fc.tuple(
    oneOf('ansible_port', 'ansible_port', 'ansible_ssh_port'),
    oneOf<string | number>(2, 22, 2203, '{{ ssh_port }}'),
  ),
  fc.tuple(
    oneOf('ansible_host', 'ansible_ssh_host'),
    oneOf('{{ host }}.{{domain}}', 'capi@{{host}}.example', '{{ host }}'),
  ),
  fc.tuple(
    oneOf('ansible_private_key_file', 'ansible_ssh_private_key_file'),
    oneOf('/a/{{ winner }}', '/b #1/{{ winner }}', '/{{ team }}/{{ winner }}'),
  ),
  fc.tuple(
    oneOf('ansible_ssh_common_args'),
    oneOf(
      '-o ProxyJump=gate.{{ domain }}',
      '-J gate.example',
      '-o ProxyCommand="ssh -W %h:%p gate"',
      '-C',
    ),
  ),
  fc.tuple(oneOf('team', 'domain'), oneOf('red', 'x.example', 'port{{ ssh_port }}')),
  fc.tuple(oneOf('ssh_port'), oneOf(2201, 2202)),
  fc.tuple(oneOf('note'), oneOf('a=b; c', "it's {{ odd | upper }}", '[1, 2]')),
);
const variables = upTo(3, variable).map((pairs): Variables => Object.fromEntries(pairs));

const group = fc.record({
  hosts: fc.uniqueArray(fc.tuple(oneOf(...PATTERNS), variables), {
    minLength: 2,
    maxLength: 5,
    selector: ([pattern]) => pattern,
  }),
  children: fc.subarray(GROUPS, { maxLength: 3 }),
  vars: variables,
  priority: oneOf(undefined, 0, 5, 10),
  isOdd: fc.boolean(),
});
type Group = (typeof group extends fc.Arbitrary<infer T> ? T : never) & { name: string };

const groups = fc.tuple(...GROUPS.map(() => group)).map((drawn) =>
  drawn.map((it, index): Group => {
    const hosts = it.hosts.map(([pattern, own]): [string, Variables] => [
      pattern,
      ownOf(pattern, own),
    ]);
    if (GROUPS[index] === 'edge')
      hosts.push([TEMPLATED_HOST, { host: '{{ 1 | string }}', ansible_ssh_host: 'x{{ host }}' }]);
    return {
      ...it,
      name: GROUPS[index],
      hosts,
      // Only later groups, so that none contains itself.
      children: it.children.filter((child) => GROUPS.indexOf(child) > index),
      vars: {
        // Shows in each host's key which of its groups counts most.
        winner: GROUPS[index],
        ...(index === 0 && DEFAULTS),
        ...it.vars,
        ...(it.priority !== undefined && { ansible_group_priority: it.priority }),
      },
    };
  }),
);
const DEFAULTS = {
  host: '{{ inventory_hostname_short }}',
  team: 'core',
  domain: 'example',
  ansible_private_key_file: '/{{ winner }}',
  ssh_port: 2200,
};

/** Keeps addresses valid and apart, where the name would not. */
function ownOf(pattern: string, own: Variables): Variables {
  if (pattern === 'localhost') return { ...own, ansible_connection: 'local' };
  if (pattern.startsWith('192')) return { ...own, ansible_ssh_host: '{{ inventory_hostname }}' };
  return /::|@/.test(pattern) ? { ...own, host: pattern.replace(/\W/g, '') } : own;
}

function asIni(listed: readonly Group[]): string {
  const onHostLine = ([name, value]: [string, unknown]) =>
    `${name}=${/^\w+$/.test(`${value}`) ? value : JSON.stringify(value)}`;
  const sections = listed.flatMap(({ name, hosts, children, vars, isOdd }) => [
    `[${name}]${isOdd ? '  # a note' : ''}`,
    ...hosts.map(([pattern, own]) =>
      [pattern, ...Object.entries(own).map(onHostLine), isOdd ? '# a note' : ''].join(
        isOdd ? '\t' : ' ',
      ),
    ),
    `; a note\n[${name}:children]`,
    ...children,
    `[${name}:vars]`,
    ...Object.entries(vars).map(([key, value]) =>
      isOdd
        ? `${key} = ${JSON.stringify(value)}`
        : `${key}=${`${value}`.includes('#') ? `'${value}'` : value}`,
    ),
  ]);
  const undeclared = GROUPS.filter((name) => !listed.some((it) => it.name === name));
  return [...sections, ...undeclared.map((name) => `[${name}]`)].join('\n');
}

function asYaml(listed: readonly Group[]): string {
  const oddities =
    '  description: passed over\n  vars:\n    ansible_user: repeated\n    list: [\n  a,\n  b\n    ]\n';
  return listed
    .map(({ name, hosts, children, vars, isOdd }) => {
      const body = {
        hosts: Object.fromEntries(hosts),
        children: Object.fromEntries(children.map((child) => [child, null])),
        vars,
      };
      return stringify({ [name]: body }).replace('\n', isOdd ? `\n${oddities}` : '\n');
    })
    .join('');
}

const variableFile = fc
  .tuple(
    fc.oneof(
      oneOf(...GROUPS, 'ungrouped').map((name) => `group_vars/${name}`),
      oneOf('win-a', 'win-b', 'n02.example', 'nat9').map((name) => `host_vars/${name}`),
    ),
    oneOf([''], ['.yml'], ['.yaml', '.json'], ['/1.yml', '/2/main', '/3.txt']),
    fc.tuple(variables, variables, variables),
  )
  .map(([name, ends, contents]) =>
    ends.map((end, index): [string, string] => [
      name + end,
      (end === '.json' ? JSON.stringify : stringify)(contents[index]),
    ]),
  );
const variableFiles = fc
  .uniqueArray(variableFile, {
    minLength: 3,
    maxLength: 6,
    selector: ([[path]]) => path.split('/')[1].replace(/\.ya?ml$/, ''),
  })
  .map((it) => it.flat());

const layouts = {
  INI: (listed: Group[]): Files => ({ inventory: asIni(listed) }),
  YAML: (listed: Group[]): Files => ({ inventory: asYaml(listed) }),
  folder: (listed: Group[]): Files => ({
    'inventory/1-first': asIni(listed.slice(0, 3)),
    'inventory/2/second.yml': asYaml(listed.slice(3, 6)),
    'inventory/3-third.ini': asIni(listed.slice(6)),
    'inventory/notes.md': '[win]\nignored',
  }),
};

export function inventories(layout: keyof typeof layouts): fc.Arbitrary<Files> {
  const beside = layout === 'folder' ? 'inventory/' : '';
  return fc.tuple(groups, variableFiles).map(([listed, files]) => ({
    ...layouts[layout](listed),
    ...Object.fromEntries(files.map(([path, text]) => [beside + path, text])),
  }));
}

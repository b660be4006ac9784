import { readdirSync, readFileSync } from 'node:fs';
import { expect } from 'chai';
import { parseAllDocuments } from 'yaml';
import { requiredPermissions } from '../../src/kubernetes/permissions.js';
import type { Permission } from '../../src/kubernetes/types.js';

const read = (name: string) => readFileSync(new URL(`../../${name}`, import.meta.url), 'utf8');
const objectsIn = (name: string) =>
  parseAllDocuments(read(`deploy/${name}.yaml`)).map((document) => document.toJS());

function describePermission({ verb, group, resource, subresource, name, namespace }: Permission) {
  const path = subresource ? `${resource}/${subresource}` : resource;
  return `${verb} ${group}:${path} ${name ?? '*'} in ${namespace ?? '*'}`;
}

type Rule = Record<'verbs' | 'apiGroups' | 'resources', string[]> & { resourceNames?: string[] };

function expand({ verbs, apiGroups, resources, resourceNames }: Rule, namespace?: string) {
  return verbs.flatMap((verb) =>
    apiGroups.flatMap((group) =>
      resources.flatMap((resource) =>
        (resourceNames ?? ['*']).map((name) =>
          describePermission({ verb, group, resource, name, namespace }),
        ),
      ),
    ),
  );
}

function grantedTo(account: string, file = 'rbac'): string[] {
  const objects = objectsIn(file);
  return objects
    .filter(({ subjects }) => subjects?.some(({ name }: { name: string }) => name === account))
    .flatMap(({ roleRef, metadata: { namespace } }) => {
      const { rules } = objects.find(
        ({ kind, metadata }) =>
          kind === roleRef.kind &&
          metadata.name === roleRef.name &&
          metadata.namespace === namespace,
      );
      return rules.flatMap((rule: Rule) => expand(rule, namespace));
    });
}

describe('deploy/', () => {
  const needed = requiredPermissions('kube-system').map((it) => ({ ...it, namespace: undefined }));

  it('lets wproxy-read read what wproxy reads, and nothing else', () => {
    const reads = needed.filter(({ verb }) => ['get', 'list', 'watch'].includes(verb));
    expect(grantedTo('wproxy-read')).to.have.members(reads.map(describePermission));
  });

  it('gives wproxy-sync all that wproxy needs, and nothing else', () => {
    expect(grantedTo('wproxy-sync')).to.have.members(needed.map(describePermission));
  });

  it('holds no Lease, and nothing that an overlay would move out of another namespace', () => {
    const objects = readdirSync(new URL('../../deploy', import.meta.url))
      .filter((name) => name.endsWith('.yaml'))
      .flatMap((name) => objectsIn(name.replace('.yaml', '')));
    expect(objects.map(({ kind }) => kind))
      .to.include('Deployment')
      .and.not.to.include('Lease');
    for (const { metadata } of objects) expect(metadata?.namespace ?? 'wproxy').to.equal('wproxy');
  });

  it('probes and announces the port at which watch listens', () => {
    const [
      {
        spec: { template },
      },
    ] = objectsIn('watch');
    const [
      {
        args,
        ports: [port],
        livenessProbe,
      },
    ] = template.spec.containers;
    expect(args.join(' ')).to.include(`--listen :${port.containerPort}`);
    expect(template.metadata.annotations['prometheus.io/port']).to.equal(`${port.containerPort}`);
    expect(livenessProbe.httpGet).to.eql({ path: '/healthz', port: port.name });
  });

  it('has every alert in the manual', () => {
    const [{ groups }] = objectsIn('prometheus/alerts');
    const listed = read('docs/scheduling.md').match(/Wproxy\w+/g);
    expect(listed).to.have.members(groups[0].rules.map(({ alert }) => alert));
  });

  it('has a failed Job removed, so that an alert on it clears', () => {
    const [{ spec }] = objectsIn('cronjob');
    expect(spec.jobTemplate.spec.ttlSecondsAfterFinished).to.be.within(1, 3600);
  });

  for (const file of ['source-openshift', 'source-configmap']) {
    it(`${file}.yaml lets both accounts read named objects only`, () => {
      const granted = grantedTo('wproxy-read', file);
      expect(granted).to.eql(grantedTo('wproxy-sync', file)).and.have.length.above(0);
      for (const each of granted) expect(each).to.match(/^(get|list|watch) \S+ [^*]/);
    });
  }

  it('keeps both workloads on Linux, without root, with time for two restarts', () => {
    const [[cronJob], [deployment]] = [objectsIn('cronjob'), objectsIn('watch')];
    const { version } = JSON.parse(read('package.json'));
    for (const { spec } of [cronJob.spec.jobTemplate.spec.template, deployment.spec.template]) {
      expect(spec.nodeSelector).to.eql({ 'kubernetes.io/os': 'linux' });
      expect(spec.securityContext).to.include({ runAsNonRoot: true });
      expect(spec.terminationGracePeriodSeconds).to.be.above(2 * (20 * 60 + 30));
      expect(spec.containers[0].image).to.equal(`registry.example/wproxy:${version}`);
    }
  });
});

import { afterEach } from '@jest/globals';
import { FakeKubelet } from './fake-kubelet.js';
import { node, summary } from './objects.js';

/** Call once in a test file. Gives a fleet's cluster a node with a kubelet of its own, stopped after the test. */
export function useKubelets() {
  const kubelets = [];
  afterEach(() => Promise.all(kubelets.splice(0).map((kubelet) => kubelet.stop())));

  return async function addKubelet({ clock }, { api, pods }, name, options = {}) {
    const report = () =>
      summary(clock.now(), pods[name]?.(clock.now()) ?? [], { override: { nodeName: name } });
    const kubelet = await FakeKubelet.start({ api, summary: report, ...options });
    kubelets.push(kubelet);
    const object = node(name);
    api.apply({ ...object, status: { ...object.status, ...kubelet.nodeStatus } });
    api.setSummary(name, report);
    return kubelet;
  };
}

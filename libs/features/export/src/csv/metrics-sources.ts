import { WHOLE } from '#core/processing';
import type { ClusterHistory, Component, PlannedWindow, WindowHistory } from '#core/query';
import { ceilTo, floorTo, type Span } from '#core/storage';
import type { MetricsLayout } from './metrics-layout.js';
import type { Cell } from './table.js';

/** One cluster over the window of an export. */
export interface ClusterWindow {
  history: ClusterHistory;
  window: PlannedWindow;
  timeline: (part: PlannedWindow) => Promise<WindowHistory>;
}

/** A component, or one of its interfaces or filesystems. */
export interface RowSource {
  view: ClusterWindow;
  component: Component;
  device: string;
  labelCells: Cell[];
  /** The steps from the one in which it appeared to the one in which it ended, or to the current step. */
  span: Span;
}

/** Returns a function that opens one timeline for each cluster, so that the sources of one read share a single scan. */
export function timelines(
  partOf: (view: ClusterWindow) => PlannedWindow,
): (view: ClusterWindow) => Promise<WindowHistory> {
  const opened = new Map<ClusterWindow, Promise<WindowHistory>>();
  return (view) => {
    const timeline = opened.get(view) ?? view.timeline(partOf(view));
    opened.set(view, timeline);
    return timeline;
  };
}

export async function sourcesOf(
  components: readonly Component[],
  views: ReadonlyMap<number, ClusterWindow>,
  { devicesOf, labels }: MetricsLayout,
): Promise<RowSource[]> {
  const timelineOf = timelines(({ window }) => window);
  const labelCellsOf = await labels.read(components);
  const sources = components.map(async (component) => {
    const { stored } = component;
    const view = views.get(stored.clusterId) as ClusterWindow;
    const { start, end, stepMs } = view.window;
    const span = {
      start: Math.max(start, floorTo(stored.firstSeenAt.getTime(), stepMs)),
      end: Math.min(end, ceilTo(stored.goneAt?.getTime() ?? view.history.now + 1, stepMs)),
    };
    const devices = devicesOf
      ? await (await timelineOf(view)).devices[devicesOf.name](stored)
      : [{ name: WHOLE }];
    return devices.map(({ name }) => ({
      view,
      component,
      device: name,
      span,
      labelCells: labelCellsOf(component),
    }));
  });
  return (await Promise.all(sources)).flat();
}

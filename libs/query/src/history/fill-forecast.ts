import { Injectable } from '@nestjs/common';
import { DAY_MS, HOUR_MS } from '#config';
import { storage, WHOLE } from '#processing';
import { Calendar, floorTo, SeriesReader, Statistic, type Location, type SeriesResult } from '#storage';

const TREND_HOURS = 6;
/** A new volume that is being loaded would otherwise always seem about to fill. */
const LEAST_MEASURED_SECONDS = 2 * 3600;
/** Further off, a trend of hours says nothing. */
const FARTHEST_MS = 365 * DAY_MS;

const FREE_BYTES = storage.seriesField('availableBytes');

export interface Forecast {
  /** Milliseconds since the epoch; null if it is not filling. */
  fullAt: number | null;
}

/** When disks will be full, by a straight line through the hourly means of their free bytes. Those come from rollups. */
@Injectable()
export class FillForecast {
  constructor(
    private readonly calendar: Calendar,
    private readonly series: SeriesReader,
  ) {}

  /** For each node or claim, as of a time. Null where too little has been measured, or nothing in the last hour. */
  async of(clusterId: number, components: readonly Location[], time: number): Promise<(Forecast | null)[]> {
    if (components.length === 0) return [];
    const end = floorTo(time - 1, HOUR_MS) + HOUR_MS;
    const window = { start: end - TREND_HOURS * HOUR_MS, end, stepMs: HOUR_MS, horizon: time };
    const source = { clusterId, resource: storage, survey: await this.calendar.survey(clusterId, window) };
    const requests = components.map((component) => ({
      component,
      device: WHOLE,
      field: FREE_BYTES,
      stepped: true,
    }));
    return (await this.series.read(source, window, requests)).map((free) => extrapolate(free, time));
  }
}

/** Least squares, weighted by the seconds measured. The line is then moved to pass through the newest sample. */
function extrapolate({ whole, steps }: SeriesResult, now: number): Forecast | null {
  const { seconds, latestAt } = whole;
  if (seconds < LEAST_MEASURED_SECONDS || now - latestAt > HOUR_MS) return null;
  const hours = steps.flatMap((hour) =>
    hour
      ? {
          weight: hour.seconds / seconds,
          time: hour.latestAt - latestAt - hour.seconds * 500,
          free: hour.get(Statistic.AVERAGE) ?? 0,
        }
      : [],
  );
  const mean = (of: (hour: (typeof hours)[number]) => number): number =>
    hours.reduce((sum, hour) => sum + hour.weight * of(hour), 0);
  const [meanTime, meanFree] = [mean(({ time }) => time), mean(({ free }) => free)];
  const bytesPerMs =
    mean(({ time, free }) => (time - meanTime) * (free - meanFree)) /
    mean(({ time }) => (time - meanTime) ** 2);
  const leftMs = (whole.get(Statistic.LATEST) ?? 0) / -bytesPerMs;
  // Less than a byte an hour is the rounding of a level line.
  return {
    fullAt: bytesPerMs * HOUR_MS <= -1 && leftMs <= FARTHEST_MS ? Math.round(latestAt + leftMs) : null,
  };
}

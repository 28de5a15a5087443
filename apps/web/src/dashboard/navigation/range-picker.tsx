import { useRef, useState, type ReactNode } from 'react';
import { formatSpan } from '../format/time.js';
import { Button } from '../ui/button.js';
import { Select } from '../ui/select.js';
import './range-picker.css';
import { shifted, spanOf, zoomedOut } from './range.js';
import { SpanForm } from './span-form.js';
import { setRange, useRange } from './use-range.js';

const presets = [
  { id: '15m', label: 'Last 15 minutes' },
  { id: '1h', label: 'Last hour' },
  { id: '6h', label: 'Last 6 hours' },
  { id: '24h', label: 'Last 24 hours' },
  { id: '7d', label: 'Last 7 days' },
  { id: '30d', label: 'Last 30 days' },
  { id: '365d', label: 'Last year' },
];

export function RangePicker(): ReactNode {
  const { range } = useRange();
  const [choosing, setChoosing] = useState(false);
  const opener = useRef<HTMLButtonElement>(null);
  const following = 'last' in range;
  const current = following
    ? { id: range.last, label: `Last ${range.last}` }
    : { id: 'fixed', label: formatSpan(range.from, range.to) };

  function close(): void {
    setChoosing(false);
    opener.current?.focus();
  }

  return (
    <div className="range-picker row" role="group" aria-label="Time">
      <Button aria-label="Earlier" title="Earlier" onClick={() => setRange(shifted(range, -1, Date.now()))}>
        ‹
      </Button>
      <Select
        label="Time range"
        choices={presets.some(({ id }) => id === current.id) ? presets : [current, ...presets]}
        value={current.id}
        onChange={(last) => setRange({ last })}
      />
      <Button
        aria-label="Later"
        title="Later"
        disabled={following}
        onClick={() => setRange(shifted(range, 1, Date.now()))}
      >
        ›
      </Button>
      <Button onClick={() => setRange(zoomedOut(range, Date.now()))}>Zoom out</Button>
      <Button ref={opener} aria-expanded={choosing} onClick={() => setChoosing(!choosing)}>
        Dates…
      </Button>
      {choosing && <SpanForm initial={spanOf(range, Date.now())} apply={setRange} close={close} />}
    </div>
  );
}

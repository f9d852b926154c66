import { useExplorer } from "../explorer";
import type { JobState } from "../protocol";

export function JobProgress({ job }: { job: JobState }) {
  const { root, transport } = useExplorer();
  const stop = () => {
    root.focus({ preventScroll: true });
    transport.send({ type: "work", goes_on: false }, { key: "work" });
  };
  return (
    <div class="ee-field">
      {job.name}
      <progress aria-label={job.name} value={job.progress} />
      <button type="button" class="ee-button" onClick={stop}>
        Stop
      </button>
    </div>
  );
}

"""agent-memory's locks and file, without decoding every vector at each write, which would take minutes.

python -m tests.safety.busy_owner PATH FORMAT NAME COUNT
"""

import json
import os
import sys
import time

from tests.support.agent_memory_owner import Owner, distinct_text, stamp


class BusyOwner(Owner):
    def reload(self):
        self.payload = json.loads(self.path.read_bytes())
        self.entries = self.payload["entries"]

    def write(self, text):
        with self.lock():
            self.entries.append(self._new(text, "fact", self._next_id(), stamp(time.time())))
            temporary = self.path.with_name(f"{self.path.name}.{os.getpid()}.tmp")
            temporary.write_text(json.dumps(self.payload))
            os.replace(temporary, self.path)


if __name__ == "__main__":
    path, version, name, count = sys.argv[1:]
    owner = BusyOwner(path, int(version), name)
    for number in range(int(count)):
        owner.write(distinct_text(name, number))
        time.sleep(0.01)

"""A disk that forgets what was not synced. It replays saboteur.c's log, and says what a power cut could leave.

A tree is a dict from each path to a file's bytes, or to None for a folder.

The disk promises no more than POSIX does. A file's bytes are safe once the file is synced, and a name once its folder is.
Until then each change of a name may be kept or lost on its own, except that a rename is never half
done, and that the deletions in one folder stay in order.
"""

import io
import os
import shutil
from pathlib import Path

LONG_AGO = (1_000_000_000, 1_000_000_000)


def read_tree(root):
    tree = {}
    for folder, folders, files in os.walk(root):
        prefix = folder[len(root) + 1 :] + "/" if folder != root else ""
        tree |= {prefix + name: None for name in folders}
        for name in files:
            with open(f"{folder}/{name}", "rb") as file:
                tree[prefix + name] = file.read()
    return tree


def lay_tree(root, tree, inodes=None):
    """Makes `root` hold just the tree. `inodes` has, for some paths, a file elsewhere that they are to be a link to."""
    shutil.rmtree(root, ignore_errors=True)
    os.mkdir(root)
    for name, data in sorted(tree.items()):
        path = f"{root}/{name}"
        if data is None:
            os.mkdir(path)
            continue
        if inodes and name in inodes:
            os.link(inodes[name], path)
        with open(path, "wb") as file:
            file.write(data)
        os.utime(path, LONG_AGO)


def read_log(path):
    """Each event is a list of words. That of a write ends in its bytes."""
    log, events = io.BytesIO(Path(path).read_bytes()), []
    for line in log:
        words = line.decode().rstrip("\n").split("\t")
        events.append([*words[:3], log.read(int(words[3]))] if words[0] == "write" else words)
    return events


class File:
    def __init__(self, data=b""):
        self.now, self.safe = bytearray(data), data

    def versions(self):
        """All was written; nothing was; or the length was, but not the bytes."""
        return bytes(self.now), self.safe, self.safe[: len(self.now)].ljust(len(self.now), b"\0")


class Folder:
    def __init__(self):
        self.now, self.safe = {}, {}


class Disk:
    def __init__(self, tree):
        self.root, self.descriptors = Folder(), {}
        self.unsafe = []  # changes, each a list of (folder, name, what it names or None)
        for path, data in sorted(tree.items()):
            self.change((*self.place(path), Folder() if data is None else File(data)))
        self.sync_all()

    def place(self, path):
        *way, name = os.path.normpath(path).split("/")
        folder = self.root
        for step in way:
            folder = folder.now[step]
        return folder, name

    def find(self, path):
        folder, name = self.place(path)
        return folder if name == "." else folder.now.get(name)

    def change(self, *parts):
        for folder, name, node in parts:
            folder.now[name] = node
        self.unsafe.append(parts)

    def apply(self, event):
        """Gives whether it changed what a power cut could leave."""
        if event[0] in ("call", "mishap"):
            return False
        getattr(self, event[0])(*event[1:])
        return event[0] not in ("close", "nameless")

    # The events

    def open(self, fd, path):
        if not self.find(path):
            self.change((*self.place(path), File()))
        self.descriptors[fd] = self.find(path), path

    def nameless(self, fd, folder):
        self.descriptors[fd] = File(), folder

    def close(self, fd):
        del self.descriptors[fd]

    def write(self, fd, offset, data):
        now, offset = self.descriptors[fd][0].now, int(offset)
        now += bytes(max(offset - len(now), 0))
        now[offset : offset + len(data)] = data

    def truncate(self, fd, size):
        file = self.descriptors[fd][0]
        file.now = file.now[: int(size)].ljust(int(size), b"\0")

    def mkdir(self, path):
        self.change((*self.place(path), Folder()))

    def remove(self, path):
        self.change((*self.place(path), None))

    def link(self, fd, path):
        self.change((*self.place(path), self.descriptors[fd][0]))

    def rename(self, old, new):
        self.change((*self.place(old), None), (*self.place(new), self.find(old)))

    def swap(self, a, b):
        self.change((*self.place(a), self.find(b)), (*self.place(b), self.find(a)))

    def sync(self, fd):
        node = self.descriptors[fd][0]
        if isinstance(node, File):
            node.safe = bytes(node.now)
        else:
            self.save(lambda folder: folder is node)

    def sync_all(self):
        self.save(lambda folder: True)
        for file in self.nodes().values():
            if isinstance(file, File):
                file.safe = bytes(file.now)

    def save(self, is_synced):
        """A change that is saved takes with it the earlier ones of the same names."""
        names, saved = set(), []
        for parts in reversed(self.unsafe):
            if any(is_synced(folder) or (folder, name) in names for folder, name, _ in parts):
                names |= {(folder, name) for folder, name, _ in parts}
                saved.append(parts)
        for parts in reversed(saved):
            self.unsafe.remove(parts)
            for folder, name, node in parts:
                folder.safe[name] = node

    # What it holds

    def nodes(self, kept=None):
        """Each path's file or folder, if of the unsafe changes only those are kept."""
        changed, found = {}, {}
        for parts in self.unsafe if kept is None else kept:
            for folder, name, node in parts:
                changed.setdefault(folder, {})[name] = node

        def walk(folder, prefix):
            for name, node in (folder.safe | changed.get(folder, {})).items():
                if node:
                    found[prefix + name] = node
                if isinstance(node, Folder):
                    walk(node, f"{prefix}{name}/")

        walk(self.root, "")
        return found

    def keeps_order(self, kept):
        behind = set()
        for parts in self.unsafe:
            folder, _, node = parts[-1]
            if not node and parts in kept and folder in behind:
                return False
            if not node and parts not in kept:
                behind.add(folder)
        return True

    def outcomes(self):
        """What a power cut could leave now, as pairs of a tree and its nodes. The first has lost nothing."""
        changes = self.unsafe
        choices = [changes, []] + [[one] for one in changes]
        choices += [changes[:at] + changes[at + 1 :] for at in range(len(changes))]
        for nodes in map(self.nodes, filter(self.keeps_order, choices)):
            versions = {path: node.versions() for path, node in nodes.items() if isinstance(node, File)}
            for which in range(3):
                yield {path: versions[path][which] if path in versions else None for path in nodes}, nodes

    def open_paths(self):
        return [path for _, path in self.descriptors.values()]

#!/usr/bin/python3
"""Announces a file to the job beside this script. It needs Debian's python3-qpid-proton."""

import argparse
import uuid

from proton import Message
from proton.utils import BlockingConnection

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("file")
parser.add_argument("delimiter")
parser.add_argument("--broker", default="amqp://localhost")
arguments = parser.parse_args()

connection = BlockingConnection(arguments.broker)
properties = {"FlatFileDelimiter": arguments.delimiter}
# The id is what lets the job know a message that is delivered twice.
message = Message(id=uuid.uuid4(), body=arguments.file, properties=properties, durable=True)
connection.create_sender("/queue/files").send(message)
connection.close()

"""svg_text.py FILE: parses an SVG file and prints its texts, one a line."""

import sys
from xml.etree import ElementTree

for element in ElementTree.parse(sys.argv[1]).iter("{http://www.w3.org/2000/svg}text"):
    print(element.text)

#!/usr/bin/env python3
from termloom.cli import main

if __name__ == "__main__":
    main()

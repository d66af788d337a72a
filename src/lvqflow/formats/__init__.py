"""The codecs of the files that users keep.

Every stored name is spelled out here, or is a key of the config, so that renaming an attribute cannot change a format.
To change a format, change its encoder, add a decoder under the next version, and add fixtures of that version. An old
decoder stays for good, and fills in what its version lacks.
"""

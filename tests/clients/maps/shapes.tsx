<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.8" name="shapes" tilewidth="20" tileheight="20" tilecount="3" columns="3">
 <image source="absent.png" width="60" height="20"/>
 <tile id="0">
  <objectgroup><object id="1" x="0" y="0" width="8" height="4"/></objectgroup>
 </tile>
 <tile id="1">
  <objectgroup><object id="1" x="0" y="0" width="20" height="20"/></objectgroup>
 </tile>
</tileset>
